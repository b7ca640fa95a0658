// One client, as the server sees it. A request gets exactly one response, under its own id and in any order; a
// notification gets none. Every request takes the same path, in `receiveRequest`:
//   find the caller's revision → find the method → run it → shape the result for that revision → send.
// A connection remembers two things: the handshake, if there was one, and which requests are still running. A transport
// decodes each message and calls `receive`: see node/serve.ts for stdio, or text.ts for the smallest.
// https://modelcontextprotocol.io/specification/2026-07-28/basic#messages
import {
  type ErrorObject,
  INTERNAL_ERROR,
  INVALID_REQUEST,
  isDeliberate,
  METHOD_NOT_FOUND,
  RpcError,
  toErrorObject,
} from '../jsonrpc/errors.ts';
import {
  encode,
  type Id,
  type Invalid,
  type JsonObject,
  MAX_IN_FLIGHT,
  type Message,
  type Notification,
  type Request,
  type Response,
} from '../jsonrpc/messages.ts';
import { isListed } from '../protocol/revisions.ts';
import { receiveBatch } from './batch.ts';
import { type ConnectionContext, type Peer, type ReplyChannel, ServerCall } from './call.ts';
import type { Environment } from './environment.ts';
import { peerOf } from './lifecycle.ts';
import { memoryOf } from './limits.ts';
import { LongKeyMap } from '../jsonrpc/long-key-map.ts';
import { isPromise } from './maybe-promise.ts';
import type { NotificationFeature } from './method.ts';
import { resultForRevision } from './result.ts';
import type { MethodHandler, Server } from './server.ts';
import { ensureSubscription } from './subscriptions.ts';

/** A call whose handler has yet to settle, with the memory that its request takes. */
interface Running {
  call: ServerCall;
  bytes: number;
}

/** One client, as a transport presents it to a server. */
export class Connection implements ConnectionContext {
  readonly server: Server;
  readonly environment: Environment;
  private remembered?: Peer;
  private hasEnded = false;
  private isEndReported = false;
  /** The requests whose handlers have returned a promise that is yet to settle. */
  private running?: LongKeyMap<Id, Running>;
  private responseListener?: (response: Response | Invalid) => void;
  private endListeners?: Set<() => void>;
  private onIdle?: () => void;

  constructor(server: Server, environment: Environment) {
    this.server = server;
    this.environment = environment;
  }

  /** The client, once it has sent `initialize`. */
  get peer(): Peer | undefined {
    return this.remembered;
  }

  /** Whether the client's input has ended. Requests may still be running. */
  get ended(): boolean {
    return this.hasEnded;
  }

  /** Whether every request so far has been answered or cancelled. */
  get isIdle(): boolean {
    return !this.running?.size;
  }

  /** Records the handshake, for the requests that follow. */
  rememberPeer(peer: Peer): void {
    this.remembered = peer;
  }

  /** Sets the one listener for the client's responses to requests of ours. Until then they are dropped. */
  onResponse(listener: (response: Response | Invalid) => void): void {
    this.responseListener = listener;
  }

  /** Calls `listener` when the input ends, for whatever would otherwise wait for ever. Returns a way to remove it. */
  onEnd(listener: () => void): () => void {
    (this.endListeners ??= new Set()).add(listener);
    return () => this.endListeners?.delete(listener);
  }

  /** Serves one decoded message or batch. `reply.end` is called exactly once for it, now or later. */
  receive(message: Message | Message[], reply: ReplyChannel): void {
    if (Array.isArray(message)) return receiveBatch(this, message, reply);
    if (message.kind === 'request') return this.receiveRequest(message, reply);
    if (message.kind === 'notification') this.receiveNotification(message);
    // A malformed message gets an error, unless it was meant as a response or a notification: those are never answered.
    else if (message.kind === 'response' || message.meant === 'response') this.responseListener?.(message);
    else if (message.meant !== 'notification') return this.sendError(message.id, message.error, reply);
    reply.end();
  }

  /** No more input will come. Ends what waits for some, and calls `onIdle` when every request is answered. */
  end(onIdle?: () => void): void {
    this.hasEnded = true;
    for (const listener of this.endListeners ?? []) listener();
    this.reportEnd();
    if (this.isIdle) onIdle?.();
    else this.onIdle ??= onIdle;
  }

  /** Ends the connection now, and cancels the requests that still run. Each is answered with `error`, if given. */
  close(error?: ErrorObject): void {
    for (const { call } of this.running?.values() ?? []) this.cancel(call.id, error && encode({ id: call.id, error }));
    this.end();
  }

  private receiveRequest(request: Request, reply: ReplyChannel): void {
    const { server } = this;
    const { around, maxInFlight = MAX_IN_FLIGHT } = server.options;
    let started: ServerCall | undefined;
    try {
      if (this.running?.get(request.id)) throw new RpcError(INVALID_REQUEST, 'This id belongs to a running request');
      if (server.inFlight >= maxInFlight) {
        throw new RpcError(INTERNAL_ERROR, `More requests than maxInFlight (${maxInFlight})`);
      }
      const refusal = server.inFlightRefusal();
      if (refusal) throw refusal;

      const handler = server.handlerFor(request.method);
      const peer = peerOf(request, this.remembered, handler !== undefined);
      if (!handler || isListed(peer.revision.lacks.methods, request.method)) {
        throw new RpcError(METHOD_NOT_FOUND, `Method not found: ${request.method}`);
      }

      const call = (started = new ServerCall(request, peer, reply, this));
      server.admit(call);
      const outcome = around ? around(call, () => runNext(handler, call)) : handler(call);
      // A handler that returns at once is answered at once, with no promise made and nothing to remember.
      if (isPromise(outcome)) this.answerLater(call, outcome);
      else this.answer(call, outcome);
    } catch (error) {
      if (started) this.fail(started, error);
      else this.sendError(request.id, toErrorObject(error), reply);
    }
  }

  /** Keeps the call among the running until its handler settles, unless it is cancelled first. */
  private answerLater(call: ServerCall, outcome: PromiseLike<object>): void {
    const settle = (hasFailed: boolean) => (value: unknown) => {
      if (call.finished) return;
      if (hasFailed) this.fail(call, value);
      else this.answer(call, value as object);
      this.release(running);
    };
    Promise.resolve(outcome).then(settle(false), settle(true));
    // Measuring comes last: if it throws, the call fails, with nothing counted and no rejection left unhandled.
    const running = { call, bytes: memoryOf(call.id) + memoryOf(call.params) };
    (this.running ??= new LongKeyMap()).set(call.id, running);
    this.server.countInFlight(1, running.bytes);
  }

  /** Sends a JSONRPCResultResponse. */
  private answer(call: ServerCall, result: object): void {
    let text: string;
    try {
      const blocked = call.reply.blocked?.();
      if (blocked) throw blocked;
      // Not `encode`, whose copy of the members would add a tenth to the cost of a call.
      text = JSON.stringify({ jsonrpc: '2.0', id: call.id, result: resultForRevision(result, call) });
    } catch (error) {
      return this.fail(call, error);
    }
    call.markAnswered();
    call.reply.end(text);
  }

  /** Answers with what was thrown. Anything but a deliberate refusal is a fault of the server, so `onError` sees it. */
  private fail(call: ServerCall, error: unknown): void {
    call.markAnswered();
    if (!isDeliberate(error)) this.server.report(error);
    this.sendError(call.id, toErrorObject(error), call.reply);
  }

  /** Sends a JSONRPCErrorResponse. */
  private sendError(id: Id | undefined, error: ErrorObject, reply: ReplyChannel): void {
    let text: string;
    try {
      text = encode({ id: id ?? this.remembered?.revision.unknownId, error });
    } catch {
      // The error's `data` cannot be written as JSON, so the error goes without it.
      return this.sendError(id, { ...error, data: undefined }, reply);
    }
    reply.end(text, error.code);
  }

  private receiveNotification({ method, params }: Notification): void {
    if (method === 'notifications/cancelled') this.cancel(params.requestId as Id);
    // The InitializedNotification ends the handshake. From then on the client may be told of changes.
    if (method === 'notifications/initialized') ensureSubscription(this);
    this.server.features<NotificationFeature>('notification').get(method)?.receive(params, this);
  }

  /**
   * Stops a request, as a CancelledNotification asks. It gets no response but the one given. An unknown id is ignored:
   * its answer may be on its way.
   */
  private cancel(id: Id, response?: string): void {
    const running = this.running?.get(id);
    if (!running) return;
    running.call.cancel();
    running.call.reply.end(response);
    this.release(running);
  }

  private release({ call, bytes }: Running): void {
    // A listener or a `write` that closes the connection has released the call already.
    if (this.running?.delete(call.id)) this.server.countInFlight(-1, -bytes);
    this.reportEnd();
    if (this.isIdle) this.onIdle?.();
  }

  /** Tells `onConnectionEnd`, once, when the input has ended and no call is left to need what it will release. */
  private reportEnd(): void {
    const { onConnectionEnd } = this.server.options;
    if (!onConnectionEnd || !this.hasEnded || !this.isIdle || this.isEndReported) return;
    this.isEndReported = true;
    this.server.guard(() => onConnectionEnd(this));
  }
}

/** The `next` of the `around` hook. A call that was cancelled while the hook waited must not start. */
function runNext(handler: MethodHandler, call: ServerCall): Promise<JsonObject> {
  const result = (async () => (call.cancelled ? {} : handler(call)) as JsonObject)();
  // The hook may await this late or never, and a rejection that nobody has handled by then would end the process.
  result.catch(() => {});
  return result;
}
