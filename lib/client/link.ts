// The client's end of the wire: it sends requests and notifications, and sorts whatever comes back. It knows the
// revision in use, and nothing of tools, resources or prompts.
import {
  ClosedError,
  LimitError,
  METHOD_NOT_FOUND,
  messageOf,
  ProtocolError,
  RpcError,
  toErrorObject,
} from '../jsonrpc/errors.ts';
import {
  decode,
  encode,
  type Id,
  type JsonObject,
  MAX_MESSAGE_BYTES,
  type Message,
  type Notification,
  type Request,
  tooLarge,
} from '../jsonrpc/messages.ts';
import { LONGEST_TIMER_MS, Pending, remoteError } from '../jsonrpc/pending.ts';
import type { MaybePromise, Signal } from '../jsonrpc/platform.ts';
import type { Revision } from '../protocol/revisions.ts';
import type { Progress, Tool } from '../protocol/types.ts';
import type { ClientOptions, RequestOptions } from './options.ts';
import type { Outgoing, Receiver, Transport } from './transport.ts';

export interface SendOptions extends RequestOptions {
  tool?: Tool;
  restores?: boolean;
  /** Learns the id before the request goes out. */
  onId?(id: number): void;
}

/** Serves a request from the server. `onCancel` is for hearing that the server no longer wants the answer. */
export type Responder = (params: JsonObject, onCancel: (listener: () => void) => void) => MaybePromise<object | void>;

export class Link {
  readonly options: ClientOptions;
  readonly transport: Transport;
  readonly pending: Pending;
  readonly responders = new Map<string, Responder>([['ping', () => ({})]]);
  readonly listeners = new Set<(notification: Notification) => unknown>();
  readonly endListeners = new Set<(reason: Error) => void>();
  revision?: Revision;
  /** What each request carries in `_meta`, on a revision with no handshake. */
  envelope?: JsonObject;
  /** @internal Set by the session, which knows what there is to restore. */
  recovery?: Pick<Receiver, 'renew' | 'missed'>;
  #errorFor?: (method?: string) => Error;
  #receiver?: Receiver;
  readonly #progress = new Map<unknown, (progress: Progress) => void>();
  /** The server's requests that are being answered, each with whoever wants to hear of its cancellation. */
  readonly #answering = new Map<unknown, (() => void)[]>();

  constructor(transport: Transport, options: ClientOptions) {
    this.transport = transport;
    this.options = options;
    this.pending = new Pending(transport.timers);
    for (const [name, responder] of Object.entries(options.methods ?? {}))
      this.responders.set(name, (params) => responder(params));
  }

  get isClosed(): boolean {
    return this.#errorFor !== undefined;
  }

  /** Resolves to the reason for the end, which may have come already. */
  whenClosed(): Promise<Error> {
    return new Promise((resolve) => (this.#errorFor ? resolve(this.#errorFor()) : this.endListeners.add(resolve)));
  }

  /** Waits for work that is no request, such as a user's answer, unless the signal or the connection ends first. */
  during<T>(signal: Signal | undefined, work: () => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      if (this.#errorFor || signal?.aborted) return reject(this.#errorFor?.() ?? signal?.reason);
      const stop = (reason: unknown) => {
        this.endListeners.delete(stop);
        signal?.removeEventListener('abort', abort);
        reject(reason);
      };
      const abort = () => stop(signal?.reason);
      this.endListeners.add(stop);
      signal?.addEventListener('abort', abort);
      work().then(resolve).then(stop, stop);
    });
  }

  async open(): Promise<void> {
    const { maxMessageBytes = MAX_MESSAGE_BYTES, timeoutMs = 60_000 } = this.options;
    const receiver: Receiver = {
      maxMessageBytes,
      timeoutMs: Math.min(timeoutMs, LONGEST_TIMER_MS),
      receive: (text) => this.#receive(text),
      tooLarge: (excerpt) => this.#tooLarge(excerpt, maxMessageBytes),
      awaits: (id) => this.pending.methodOf(id) !== undefined,
      whilePaused: (work) => this.pending.whilePaused(work),
      report: (error) => this.report(error),
      renew: async () => {
        // The new session numbers its questions afresh, so a late answer would be taken for another's.
        for (const id of this.#answering.keys()) this.#stopAnswering(id);
        await this.recovery?.renew();
      },
      missed: () => this.recovery?.missed(),
      // A process that has been replaced may report its end late.
      closed: (errorFor) => {
        if (this.#receiver === receiver) this.end(errorFor);
      },
    };
    this.#receiver = receiver;
    this.#errorFor = undefined;
    await this.transport.open(receiver);
  }

  /** Fails every call, in flight or still to come. */
  end(errorFor: (method?: string) => Error): void {
    if (this.#errorFor) return;
    this.#errorFor = errorFor;
    this.pending.failAll(errorFor);
    for (const id of this.#answering.keys()) this.#stopAnswering(id);
    for (const listener of this.endListeners) listener(errorFor());
  }

  async close(): Promise<void> {
    this.end((method) => new ClosedError(`the client was closed${method ? ` before the answer to ${method}` : ''}`));
    await this.transport.close();
  }

  request(method: string, given: JsonObject | undefined, options: SendOptions): Promise<JsonObject> {
    const { maxInFlight = 20_000 } = this.options;
    if (this.#errorFor) return Promise.reject(this.#errorFor());
    // An unanswered probe must not keep `initialize` out.
    if (this.pending.size >= maxInFlight && method !== 'initialize')
      return Promise.reject(new LimitError(`more requests than maxInFlight (${maxInFlight})`));
    const { signal, meta, onProgress, tool, restores, timeoutMs = this.options.timeoutMs ?? 60_000 } = options;
    let progressToken: number | undefined;
    const result = this.pending.request({
      method,
      timeoutMs,
      signal,
      send: (id) => {
        options.onId?.(id);
        // The id is unique among the requests in flight, which is all that a progress token must be.
        if (onProgress) this.#progress.set((progressToken = id), onProgress);
        const own = given?._meta as JsonObject | undefined;
        const _meta =
          own || meta || onProgress
            ? { ...own, ...meta, ...this.envelope, ...(onProgress && { progressToken }) }
            : this.envelope;
        const params = _meta ? { ...given, _meta } : given;
        const text = JSON.stringify({ jsonrpc: '2.0', id, method, params });
        return this.#send({ text, id, method, params, tool, restores });
      },
      onAbandon: (requestId, reason) => {
        // `initialize` must not be cancelled.
        if (method === 'initialize') return;
        this.guard(() => this.notify('notifications/cancelled', { requestId, reason: messageOf(reason) }));
      },
    });
    return onProgress ? result.finally(() => this.#progress.delete(progressToken)) : result;
  }

  async notify(method: string, params?: JsonObject): Promise<void> {
    if (this.#errorFor) throw this.#errorFor();
    await this.#send({ text: encode({ method, params }), method, params });
  }

  report(error: unknown): void {
    try {
      this.options.onError?.(error instanceof Error ? error : new Error(String(error)));
    } catch {
      // There is nowhere left to report to.
    }
  }

  /** Runs a callback of the user's, whose failure must not stop the reading of messages. */
  guard(work: () => unknown): void {
    new Promise((resolve) => resolve(work())).catch((error: unknown) => this.report(error));
  }

  #send(message: Outgoing): void | Promise<void> {
    const { onWire } = this.options;
    if (onWire) this.guard(() => onWire('client', message.text));
    message.revision = this.revision;
    return this.transport.send(message);
  }

  #receive(raw: string): void {
    // Trimming also takes off a byte order mark.
    const text = raw.trimStart();
    if (this.#errorFor || text === '') return;
    const { onWire } = this.options;
    if (onWire) this.guard(() => onWire('server', text));
    if (text.length > (this.#receiver?.maxMessageBytes ?? 0)) return this.#receiver?.tooLarge(text);
    const decoded = decode(text, this.options);
    if (!Array.isArray(decoded)) {
      const answer = this.#sort(decoded, text);
      if (answer) this.guard(async () => this.#respond(await answer));
    } else if (this.revision?.batches) {
      const answers = decoded.map((message) => Promise.resolve(this.#sort(message, text)));
      this.guard(async () => {
        const texts = (await Promise.all(answers)).filter(Boolean);
        if (texts.length > 0) await this.#respond(`[${texts.join()}]`);
      });
    } else this.#reportNoise(text, 'This revision has no batches');
  }

  /** Deals with one message, and returns the text of its answer if it is owed one. */
  #sort(message: Message, text: string): Promise<string | undefined> | undefined {
    if (message.kind === 'notification') this.#hear(message);
    else if (message.kind === 'request') {
      if (this.revision?.handshake !== false) return this.#answer(message);
      this.#reportNoise(text, 'On this revision a server sends no requests');
    } else if (message.kind === 'response') {
      if (message.id !== undefined) this.pending.settle(message);
      else if (message.error) this.report(remoteError(message.error, 'the server could not read a message: '));
    } else if (
      message.meant !== 'request' &&
      this.#isAwaited(message.id) &&
      (message.meant === 'response' || text.includes('"jsonrpc"'))
    ) {
      this.pending.settle(message);
    } else {
      this.#reportNoise(text, message.error.message);
      const owed = message.meant === 'request' && message.id !== undefined && this.revision?.handshake !== false;
      if (owed) return Promise.resolve(encode({ id: message.id, error: message.error }));
    }
    return undefined;
  }

  #hear(notification: Notification): void {
    const { method, params } = notification;
    if (method === 'notifications/cancelled') this.#stopAnswering(params.requestId);
    if (method === 'notifications/progress') {
      const { progressToken, progress, total, message } = params;
      if (!this.#isAwaited(progressToken) || typeof progress !== 'number') return;
      const report: Progress = { progress };
      if (typeof total === 'number') report.total = total;
      if (typeof message === 'string') report.message = message;
      this.guard(() => this.#progress.get(progressToken)?.(report));
    }
    for (const listener of this.listeners) this.guard(() => listener(notification));
    this.guard(() => this.options.onNotification?.(method, params));
  }

  async #answer({ id, method, params }: Request): Promise<string | undefined> {
    const { maxInFlight = 20_000 } = this.options;
    const listeners: (() => void)[] = [];
    let text: string;
    this.#answering.set(id, listeners);
    try {
      const responder = this.responders.get(method);
      if (!responder) throw new RpcError(METHOD_NOT_FOUND, `Method not found: ${method}`);
      if (this.#answering.size > maxInFlight) throw new LimitError(`More requests than maxInFlight (${maxInFlight})`);
      text = encode({ id, result: (await responder(params, (listener) => listeners.push(listener))) ?? {} });
    } catch (error) {
      text = encode({ id, error: toErrorObject(error) });
    }
    return this.#answering.get(id) === listeners && this.#answering.delete(id) ? text : undefined;
  }

  #respond(text: string | undefined): void | Promise<void> {
    if (text && !this.#errorFor) return this.#send({ text });
  }

  #stopAnswering(id: unknown): void {
    for (const listener of this.#answering.get(id) ?? []) this.guard(listener);
    this.#answering.delete(id);
  }

  #tooLarge(excerpt: string, maxBytes: number): void {
    const { id } = tooLarge(excerpt, maxBytes);
    const error = new LimitError(`the server sent a message larger than maxMessageBytes (${maxBytes})`);
    // The server numbers its own requests, so the id of one says nothing about our calls.
    if (id === undefined || /^[^{]*{[^{]*"method"\s*:/.test(excerpt.slice(0, 200))) this.report(error);
    else this.pending.fail(id, error);
  }

  #isAwaited(id: unknown): id is Id {
    return this.pending.methodOf(id as Id) !== undefined;
  }

  #reportNoise(text: string, reason: string): void {
    this.report(new ProtocolError(`skipped ${JSON.stringify(text.slice(0, 200))} from the server. ${reason}`));
  }
}
