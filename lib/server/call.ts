// One request while it is being served. Before its response, a server may send notifications about it, such as a
// ProgressNotification under the `progressToken` that the request brought. The client may give it up with a
// CancelledNotification. After the response or the cancellation, nothing more is sent for it.
// https://modelcontextprotocol.io/specification/2026-07-28/basic/patterns/progress
// https://modelcontextprotocol.io/specification/2026-07-28/basic/patterns/cancellation
import type { RpcError } from '../jsonrpc/errors.ts';
import {
  encode,
  type Id,
  type Invalid,
  isId,
  type JsonObject,
  type Message,
  type Request,
  type Response,
} from '../jsonrpc/messages.ts';
import type { MaybePromise, Signal } from '../jsonrpc/platform.ts';
import type { Question } from '../protocol/questions.ts';
import type { Revision, RevisionName } from '../protocol/revisions.ts';
import type {
  CacheHints,
  Change,
  ClientCapabilities,
  Implementation,
  LogLevel,
  ServerCapabilities,
} from '../protocol/types.ts';
import type { Environment } from './environment.ts';
import { guardListeners } from './guarded-signal.ts';
import type { ServerLimits } from './limits.ts';
import type { PagedList } from './paged-list.ts';

declare const AbortController: new () => { signal: Signal; abort(): void };

/** Who made a request, as the transport has verified it. An app may declare further members of this interface. */
export interface Principal {
  /** Identifies the user. Sessions, sealed state and tasks belong to it. */
  id: string;
  scopes?: readonly string[];
  /** Whatever else the verifier knows, such as the claims of a token. */
  claims?: JsonObject;
}

/**
 * Stands for one connection or HTTP session: the same object in each of its calls and in `onConnectionEnd`, so it can
 * be the key of a `Map`. An HTTP request that has no session is a connection by itself.
 */
export interface ConnectionIdentity {
  /** Whether the client can send no more. Its last calls may still be running. */
  readonly ended: boolean;
}

/** What a handler is given besides its arguments. */
export interface Call {
  readonly method: string;
  readonly params: JsonObject;
  /** The request's `_meta`, where trace context travels. */
  readonly meta: JsonObject;
  readonly revision: RevisionName;
  /** Who the client says that it is. Nothing verifies this. */
  readonly clientInfo: Implementation | undefined;
  readonly clientCapabilities: ClientCapabilities;
  /** Who the caller is, where the transport checks credentials. */
  readonly principal: Principal | undefined;
  /** Reads a header of the HTTP request that brought this call. Other transports have none. */
  readonly header: (name: string) => string | undefined;
  /** The connection or session that the request came by. */
  readonly connection: ConnectionIdentity;
  /** Whether the caller has given up. */
  readonly cancelled: boolean;
  /** Aborts when the caller gives up. A bare engine has no `AbortSignal`: use `onCancel` there. */
  readonly signal: Signal;
  /** Runs `listener` when the caller gives up, or at once if it has. */
  readonly onCancel: (listener: () => void) => void;
  /** Reports progress, if the caller asked for it. A value that is no more than the last is left out. */
  readonly progress: (progress: number, total?: number, message?: string) => void;
  /** Sends a log message, if the caller asked for that level. Needs the feature `logging()`. */
  readonly log: (level: LogLevel, data: unknown, logger?: string) => void;
  /** Sends a notification of your own to the caller. */
  readonly notify: (method: string, params?: JsonObject) => void;
  /**
   * Lets go of the HTTP connection during long work; the client comes back for the rest after `retryMs`. It does
   * nothing on a transport or revision that cannot resume.
   */
  readonly disconnect: (retryMs?: number) => void;
}

/** Serves a feature: it gets the checked arguments and the call. */
export type Handler<Args, Outcome, C = Call> = (args: Args, call: C) => MaybePromise<Outcome>;

/** Sends a round of questions and resolves to their answers, both by key. */
export type Ask = (questions: Map<string, Question>) => Promise<JsonObject>;

/** The way back to whoever sent a message. A transport supplies it, as a plain object, with each message. */
export interface ReplyChannel {
  /** Sends what comes before the answer: progress, a log message, a question. */
  send(text: string): void;
  /** Called once, with the answer if there is one, and its code if it is an error. */
  end(text?: string, code?: number): void;
  /** Why no more output may be queued, while that is so. */
  blocked?(): Error | undefined;
  /** Whether only the answer can get through, so that asking the client would be in vain. */
  answerOnly?: boolean;
  /** Serves `Call.disconnect`, on a transport that can resume. */
  disconnect?(retryMs?: number): void;
  principal?: Principal;
  /** Serves `Call.header`, given the name in lower case. */
  header?: Call['header'];
  /** For a caller who learns of progress and questions by some other means than messages, as that of a task does. */
  progress?: Call['progress'];
  ask?: Ask;
}

/** What is known of the client: remembered from a handshake, or read from one request. */
export interface Peer {
  revision: Revision;
  capabilities: ClientCapabilities;
  info?: Implementation;
  logLevel?: LogLevel;
}

/** What a method may use of the `Server` that it runs in, where each member is described. */
export interface ServerContext {
  readonly options: ServerLimits & {
    instructions?: string;
    cache?: CacheHints;
    pageSize?: number;
    extensions?: JsonObject;
  };
  readonly info: Implementation;
  readonly resultMeta: JsonObject;
  readonly capabilities: ServerCapabilities;
  inFlightRefusal(): RpcError | undefined;
  countInFlight(requests: number, bytes: number): void;
  features<F>(type: string): PagedList<F>;
  onChange(listener: (change: Change) => void): () => void;
  readonly log?: (call: ServerCall, level: LogLevel, data: unknown, logger?: string) => void;
  guard(work: () => unknown): void;
  report(error: unknown): void;
}

/** What a method may use of the `Connection` that its request came by, where each member is described. */
export interface ConnectionContext extends ConnectionIdentity {
  readonly server: ServerContext;
  readonly environment: Environment;
  readonly peer: Peer | undefined;
  rememberPeer(peer: Peer): void;
  receive(message: Message, reply: ReplyChannel): void;
  onResponse(listener: (response: Response | Invalid) => void): void;
  onEnd(listener: () => void): () => void;
}

/** What changes while a call runs. It stands apart so that a copy of the call, as `interactive` makes, shares it. */
interface CallState {
  phase: 'running' | 'answered' | 'cancelled';
  cancelListeners?: (() => void)[];
  signal?: Signal;
  lastProgress?: number;
}

/**
 * A `Call`, with the parts that only the library uses. Its functions come from getters, so that a handler may
 * destructure them. They are not made in advance: each refers back to the call, and an engine that counts references
 * frees such a cycle late.
 */
export class ServerCall implements Call {
  readonly id: Id;
  readonly method: string;
  readonly params: JsonObject;
  readonly meta: JsonObject;
  readonly peer: Peer;
  readonly reply: ReplyChannel;
  readonly connection: ConnectionContext;
  readonly server: ServerContext;
  readonly revision: RevisionName;
  readonly clientInfo: Implementation | undefined;
  readonly clientCapabilities: ClientCapabilities;
  readonly principal: Principal | undefined;
  private readonly callState: CallState = { phase: 'running' };

  constructor({ id, method, params }: Request, peer: Peer, reply: ReplyChannel, connection: ConnectionContext) {
    this.id = id;
    this.method = method;
    this.params = params;
    this.meta = (params._meta ?? {}) as JsonObject;
    this.peer = peer;
    this.reply = reply;
    this.connection = connection;
    this.server = connection.server;
    this.revision = peer.revision.name;
    this.clientInfo = peer.info;
    this.clientCapabilities = peer.capabilities;
    this.principal = reply.principal;
  }

  get cancelled(): boolean {
    return this.callState.phase === 'cancelled';
  }

  /** Whether it has been answered or cancelled. Nothing is sent for it afterwards. */
  get finished(): boolean {
    return this.callState.phase !== 'running';
  }

  /** Made on first use, because making one costs more than all the rest of a call. */
  get signal(): Signal {
    if (!this.callState.signal) {
      const controller = new AbortController();
      this.callState.signal = guardListeners(controller.signal, (work) => this.server.guard(work));
      this.onCancel(() => controller.abort());
    }
    return this.callState.signal;
  }

  get header(): Call['header'] {
    return (name) => this.reply.header?.(name.toLowerCase());
  }

  get onCancel(): Call['onCancel'] {
    return (listener) => {
      if (this.cancelled) this.server.guard(listener);
      else (this.callState.cancelListeners ??= []).push(listener);
    };
  }

  get notify(): Call['notify'] {
    return (method, params) => {
      if (!this.finished && !this.reply.blocked?.()) this.reply.send(encode({ method, params }));
    };
  }

  get progress(): Call['progress'] {
    if (this.reply.progress) return this.reply.progress;
    return (progress, total, message) => {
      const { progressToken } = this.meta;
      const { lastProgress = -Infinity } = this.callState;
      if (!isId(progressToken) || !Number.isFinite(progress) || progress <= lastProgress) return;
      this.callState.lastProgress = progress;
      this.notify('notifications/progress', { progressToken, progress, total, message });
    };
  }

  get log(): Call['log'] {
    return (level, data, logger) => {
      if (!this.server.log) throw new TypeError('call.log needs logging() among the features of the server');
      this.server.log(this, level, data, logger);
    };
  }

  get disconnect(): Call['disconnect'] {
    return (retryMs) => {
      if (!this.finished) this.reply.disconnect?.(retryMs);
    };
  }

  markAnswered(): void {
    this.callState.phase = 'answered';
  }

  cancel(): void {
    this.callState.phase = 'cancelled';
    for (const listener of this.callState.cancelListeners ?? []) this.server.guard(listener);
  }
}
