// Many requests may be in flight at once, and their responses come in any order. So each request gets a fresh id, and
// its promise is kept under that id until the response with the same id arrives. A timeout, an abort or the end of the
// connection may come first. Whichever does settles the promise and removes it, and the others find nothing to do.
// https://modelcontextprotocol.io/specification/2026-07-28/basic#requests
import { ProtocolError, remoteError, TimeoutError } from './errors.ts';
import type { RequestId, Invalid, JsonObject, JSONRPCResponse } from './messages.ts';
import type { Timers } from './platform.ts';

/** A request to send, and how long to wait for its response. */
export interface OutgoingRequest {
  /** Names the request in errors. */
  method: string;
  timeoutMs: number;
  /** Writes the request. If this throws or rejects, so does the call. */
  send(id: number): void | Promise<void>;
  /** Called when we stop waiting, so that the peer can be told. */
  onAbandon?(id: number, reason: unknown): void;
}

/** A request that awaits its response. */
interface Waiting {
  id: number;
  outgoing: OutgoingRequest;
  resolve(result: JsonObject): void;
  reject(error: unknown): void;
  timer: unknown;
}

/** The requests that one side has sent on a connection, and that are still unanswered. */
export class PendingRequests {
  /** How many requests are unanswered. Only this class changes it. */
  size = 0;
  // Not a Map: in V8, one with this much turnover keeps finished calls alive until a full collection.
  private readonly waiting: Record<number, Waiting> = {};
  private readonly timers: Timers;
  private nextId = 1;

  /** The timers must take any delay, as `startTimer` does. */
  constructor(timers: Timers) {
    this.timers = timers;
  }

  /** The method of the request with this id, while it is unanswered. */
  methodOf(id: RequestId): string | undefined {
    return typeof id === 'number' ? this.waiting[id]?.outgoing.method : undefined;
  }

  /** Sends a request under a fresh id, and resolves to its result. */
  request(outgoing: OutgoingRequest): Promise<JsonObject> {
    return new Promise((resolve, reject) => {
      const { method, timeoutMs } = outgoing;
      const id = this.nextId++;
      const expire = () =>
        this.abandon(id, new TimeoutError(`no answer to ${method} within ${timeoutMs} ms (timeoutMs)`));
      this.waiting[id] = { id, outgoing, resolve, reject, timer: this.timers.setTimeout(expire, timeoutMs) };
      this.size++;
      try {
        // A function that is typed as giving nothing may give anything, as `port.postMessage` gives `true`.
        const sent = outgoing.send(id);
        if (sent) Promise.resolve(sent).catch((error: unknown) => this.fail(id, error));
      } catch (error) {
        this.fail(id, error);
      }
    });
  }

  /** Settles the call that a response belongs to. An answer that nobody awaits is dropped. */
  settle(response: JSONRPCResponse | Invalid): void {
    const waiting = response.id === undefined ? undefined : this.take(response.id);
    if (!waiting) return;
    if (response.kind === 'invalid') {
      waiting.reject(new ProtocolError(`unusable answer to ${waiting.outgoing.method}. ${response.error.message}`));
    } else if (response.error) waiting.reject(remoteError(response.error));
    else waiting.resolve(response.result ?? {});
  }

  /** Stops waiting for an answer that may still come. */
  abandon(id: number, reason: unknown): void {
    const waiting = this.take(id);
    waiting?.reject(reason);
    waiting?.outgoing.onAbandon?.(id, reason);
  }

  /** Rejects a call whose answer cannot come. */
  fail(id: RequestId, error: unknown): void {
    this.take(id)?.reject(error);
  }

  /** Rejects every call, as when the connection ends. */
  failAll(errorFor: (method: string) => unknown): void {
    for (const { id, outgoing } of Object.values(this.waiting)) this.fail(id, errorFor(outgoing.method));
  }

  /** Removes a request and stops its timer. Only the first caller gets it, so it is settled once. */
  private take(id: RequestId): Waiting | undefined {
    // Our ids are numbers, so the string "1" answers nothing.
    const waiting = typeof id === 'number' && this.waiting[id];
    if (!waiting) return undefined;
    delete this.waiting[waiting.id];
    this.size--;
    if (waiting.timer !== undefined) this.timers.clearTimeout(waiting.timer as never);
    return waiting;
  }
}
