// The client's end of a connection: it opens the transport, sends, and fails every call when the connection ends.
// Each request gets a fresh id, by which its response finds it, in whatever order responses come. On a revision with
// no handshake, each request also says in `_meta` which revision it speaks, who sends it and what that client can do.
// What comes back goes to the dispatcher. Nothing here knows of tools, resources or prompts.
// https://modelcontextprotocol.io/specification/2026-07-28/basic#messages
// https://modelcontextprotocol.io/specification/2026-07-28/basic/patterns/cancellation
import { ClosedError, LimitError, messageOf, ProtocolError } from '../jsonrpc/errors.ts';
import { encode, type JsonObject } from '../jsonrpc/messages.ts';
import { PendingRequests } from '../jsonrpc/pending.ts';
import { LONGEST_TIMER_MS, type MaybePromise, type Signal } from '../jsonrpc/platform.ts';
import { NEWEST, type Revision, revisionNamed } from '../protocol/revisions.ts';
import { type Faults, faultsTo } from './callbacks.ts';
import { requestMetaFor } from './capabilities.ts';
import { Dispatcher } from './dispatcher.ts';
import { PausableTimers } from './pausable-timers.ts';
import { requestWithProgressTimeout } from './progress-timeout.ts';
import { type ClientOptions, type ClientSettings, type SendOptions, settingsFrom, withCallbacks } from './options.ts';
import { onAbort, withTimeout } from './signals.ts';
import type { Outgoing, Receiver, Recovery, Transport } from './transport.ts';

/** Spread first: in Node 20, an object that starts as a copy of the params and then grows is much slower to make. */
const NO_MEMBERS = {};

/** Sends requests and notifications over one transport, in the revision that is in use. */
export class ClientConnection {
  readonly transport: Transport;
  readonly settings: ClientSettings;
  readonly faults: Faults;
  /** The requests that await a response. */
  readonly pending: PendingRequests;
  /** Their timeouts. */
  readonly timeouts: PausableTimers;
  /** Where to listen for the server's notifications, and to serve its requests. */
  readonly incoming: Dispatcher;
  readonly #closeListeners = new Set<(reason: Error) => void>();
  readonly #reported = new Set<string>();
  /** The `callbacks` of the requests in flight that have some, by id. */
  readonly #callbacks = new Map<number, SendOptions['callbacks']>();
  #revision!: Revision;
  #requestMeta?: JsonObject;
  #receiver?: Receiver;
  #recovery?: Recovery;
  /** Set while the connection is closed. Makes the error for a call, given its method if it was in flight. */
  #closedError?: (method?: string) => Error;

  constructor(transport: Transport, options: ClientOptions) {
    this.transport = transport;
    this.settings = settingsFrom(options);
    this.faults = faultsTo((error) => options.onError?.(error));
    this.timeouts = new PausableTimers(transport.timers);
    this.pending = new PendingRequests(this.timeouts);
    this.incoming = new Dispatcher(this);
    this.useRevision(revisionNamed(options.revision) ?? NEWEST);
  }

  /** The revision that messages are sent and read in. Until negotiation is over, it is the one being tried. */
  get revision(): Revision {
    return this.#revision;
  }

  get isClosed(): boolean {
    return this.#closedError !== undefined;
  }

  /** The `callbacks` of the request in flight, if there is just one: only then can a server's request be put down to it. */
  get soleCallbacks(): SendOptions['callbacks'] {
    if (this.pending.size !== 1) return undefined;
    return [...this.#callbacks].find(([id]) => this.pending.methodOf(id) !== undefined)?.[1];
  }

  /** Changes the revision, which only the `initialize` handshake does. */
  useRevision(revision: Revision): void {
    this.#revision = revision;
    this.#requestMeta = requestMetaFor(this.settings.options, revision);
  }

  /** Adds members to the `_meta` of every later request. */
  addRequestMeta(members: JsonObject): void {
    this.#requestMeta = { ...this.#requestMeta, ...members };
  }

  /** Sets what is done when the transport finds that a session or some notifications were lost. */
  recoverWith(recovery: Recovery): void {
    this.#recovery = recovery;
  }

  /** Tells `onError` of a mistake that the server will go on making, the first time only. */
  reportOnce(mistake: string): void {
    if (this.#reported.has(mistake)) return;
    this.#reported.add(mistake);
    this.faults.report(new ProtocolError(mistake));
  }

  /** Sends a `JSONRPCRequest`, and resolves to its result. A timeout or an abort sends a `CancelledNotification`. */
  request(method: string, given: JsonObject | undefined, options: SendOptions): Promise<JsonObject> {
    if (options.maxTimeoutMs !== undefined) return requestWithProgressTimeout(this, method, given, options);
    const { signal, onProgress, tool, restores, timeoutMs = this.settings.timeoutMs } = options;
    if (this.#closedError || signal?.aborted) return Promise.reject(this.#closedError?.() ?? signal?.reason);
    // `initialize` is special: it has no revision yet, an unanswered probe must not keep it out, and the spec forbids
    // cancelling it.
    const isInitialize = method === 'initialize';
    const { maxInFlight } = this.settings;
    if (this.pending.size >= maxInFlight && !isInitialize) {
      return Promise.reject(new LimitError(`more requests than maxInFlight (${maxInFlight})`));
    }

    let id = 0;
    const result = this.pending.request({
      method,
      timeoutMs,
      send: (freshId) => {
        id = freshId;
        options.onId?.(id);
        if (options.callbacks) this.#callbacks.set(id, options.callbacks);
        if (onProgress) this.incoming.progress.add(id, onProgress);
        const params = this.#withMeta(given, options, id);
        // The same text as `encode` gives, without its copy of the members.
        const text = JSON.stringify({ jsonrpc: '2.0', id, method, params });
        const revision = isInitialize ? undefined : this.#revision;
        return this.#send({ text, id, method, params, tool, restores, revision });
      },
      onAbandon: (requestId, reason) => {
        if (isInitialize) return;
        this.faults.guard(() => this.notify('notifications/cancelled', { requestId, reason: messageOf(reason) }));
      },
    });
    if (!signal && !onProgress && !options.callbacks) return result;
    const stopWatching = onAbort(signal, () => this.pending.abandon(id, signal?.reason));
    return result.finally(() => {
      stopWatching();
      this.incoming.progress.remove(id);
      this.#callbacks.delete(id);
    });
  }

  /** Sends a `JSONRPCNotification`. */
  async notify(method: string, params?: JsonObject): Promise<void> {
    if (this.#closedError) throw this.#closedError();
    const sending = this.#send({ text: encode({ method, params }), method, params, revision: this.#revision });
    if (sending) await this.#waitForTransport(undefined, sending, `the server did not take ${method}`);
  }

  /** Sends the response to a request of the server's, unless the connection has ended. */
  respond(text: string): void | Promise<void> {
    if (!this.#closedError) return this.#send({ text, revision: this.#revision });
  }

  /** Opens the transport. After a close, opens it again. */
  async open(): Promise<void> {
    const { signal } = this.settings.options;
    if (signal?.aborted) throw signal.reason;
    const receiver: Receiver = {
      maxMessageBytes: this.settings.maxMessageBytes,
      timeoutMs: Math.min(this.settings.timeoutMs, LONGEST_TIMER_MS),
      receive: (text) => this.incoming.receive(text),
      tooLarge: (excerpt) => this.incoming.receiveOversized(excerpt),
      awaits: (id) => this.pending.methodOf(id) !== undefined,
      whilePaused: (work) => this.timeouts.whilePaused(work),
      report: this.faults.report,
      renew: async () => this.#recovery?.renew(),
      missed: () => this.#recovery?.missed(),
      closed: (errorFor) => {
        // A process that has been replaced may report its end late.
        if (this.#receiver === receiver) this.#end(errorFor);
      },
    };
    this.#receiver = receiver;
    this.#closedError = undefined;
    const opening = Promise.resolve(this.transport.open(receiver));
    await this.#waitForTransport(signal, opening, 'the transport did not open').catch((error: unknown) => {
      // If the transport opens after we gave up, nobody else is left to close it.
      opening.then(() => this.transport.close()).catch(() => {});
      throw error;
    });
  }

  /** Fails the calls in flight, and closes the transport. */
  async close(): Promise<void> {
    this.#end((method) => new ClosedError(`the client was closed${method ? ` before the answer to ${method}` : ''}`));
    const { limitsOwnWaits, timers } = this.transport;
    const closing = this.transport.close();
    if (limitsOwnWaits || !closing) await closing;
    else await withTimeout(closing, 'the transport did not close', this.settings.timeoutMs, timers);
  }

  /** Calls `listener` when the connection ends, or at once if it has. Returns a function that takes it off again. */
  onClose(listener: (reason: Error) => void): () => void {
    if (this.#closedError) listener(this.#closedError());
    else this.#closeListeners.add(listener);
    return () => this.#closeListeners.delete(listener);
  }

  /**
   * Waits for work that is no request, such as a user's answer, unless the signal or the connection ends first. With a
   * `limit`, so may its timeout, which is the client's by default.
   */
  waitFor<T>(
    signal: Signal | undefined,
    work: () => MaybePromise<T>,
    limit?: { failure: string; timeoutMs?: number },
  ): Promise<T> {
    if (this.#closedError || signal?.aborted) return Promise.reject(this.#closedError?.() ?? signal?.reason);
    const stops: (() => void)[] = [];
    const wait = new Promise<T>((resolve, reject) => {
      stops.push(this.onClose(reject));
      stops.push(onAbort(signal, () => reject(signal?.reason)));
      Promise.resolve(work()).then(resolve, reject);
    });
    const timeoutMs = limit?.timeoutMs ?? this.settings.timeoutMs;
    const limited = limit ? withTimeout(wait, limit.failure, timeoutMs, this.transport.timers) : wait;
    return limited.finally(() => stops.forEach((stop) => stop()));
  }

  /** A transport of the user's may never settle what it has begun. */
  #waitForTransport(signal: Signal | undefined, begun: Promise<void>, failure: string): Promise<void> {
    // The connection may have ended already, and then nothing else would handle a rejection.
    Promise.resolve(begun).catch(() => {});
    return this.waitFor(signal, () => begun, this.transport.limitsOwnWaits ? undefined : { failure });
  }

  /** A progress token need only be unique among the requests in flight, so the id serves as one. */
  #withMeta(params: JsonObject | undefined, options: SendOptions, id: number): JsonObject | undefined {
    const { meta, onProgress, callbacks } = options;
    const requestMeta =
      callbacks && !this.#revision.handshake
        ? { ...this.#requestMeta, ...requestMetaFor(withCallbacks(this.settings.options, callbacks), this.#revision) }
        : this.#requestMeta;
    const own = params?._meta as JsonObject | undefined;
    const _meta =
      own || meta || onProgress
        ? { ...own, ...meta, ...requestMeta, ...(onProgress && { progressToken: id }) }
        : requestMeta;
    return _meta ? { ...NO_MEMBERS, ...params, _meta } : params;
  }

  #send(message: Outgoing): void | Promise<void> {
    const { onWire } = this.settings.options;
    if (onWire) this.faults.guard(() => onWire('client', message.text));
    return this.transport.send(message);
  }

  /** Fails every call, in flight or still to come. */
  #end(errorFor: (method?: string) => Error): void {
    if (this.#closedError) return;
    this.#closedError = errorFor;
    this.pending.failAll(errorFor);
    this.incoming.serverRequests.cancelAll();
    for (const listener of this.#closeListeners) listener(errorFor());
  }
}
