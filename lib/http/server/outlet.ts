// One HTTP response. It stays undecided for as long as it can: plain JSON if the answer comes first, and an event
// stream if anything must go before it.
import type { HttpOptions, Sink } from './options.ts';

export class Outlet {
  readonly sink: Sink;
  closed = false;
  /** Called once, when it is over. `broken` means that the client will not have got the end. */
  onClosed?: (broken: boolean) => void;
  readonly #options: HttpOptions;
  #streaming = false;
  #timer?: ReturnType<typeof setInterval>;

  constructor(sink: Sink, options: HttpOptions) {
    this.sink = sink;
    this.#options = options;
  }

  /** The whole response at once. */
  send(status: number, json?: string): void {
    if (this.closed) return;
    if (json) this.sink.headers['content-type'] = 'application/json';
    this.sink.send(status, json);
    this.#close(false);
  }

  /** Writes to the event stream, which begins now if it has not. */
  write(text: string): void {
    const { sink } = this;
    if (this.closed) return;
    if (!this.#streaming) {
      this.#streaming = true;
      sink.headers['content-type'] = 'text/event-stream';
      sink.headers['cache-control'] = 'no-cache, no-transform';
      sink.headers['x-accel-buffering'] = 'no';
      sink.open();
    }
    if (sink.queued() <= (this.#options.maxQueuedBytes ?? 16_777_216)) return sink.write(text);
    sink.abort();
    this.closed = true;
    clearInterval(this.#timer);
    // Not at once: this may be the answer to a call, which must not be cancelled while it is being answered.
    queueMicrotask(() => this.onClosed?.(true));
  }

  /** Ends the event stream. */
  end(): void {
    if (!this.#streaming) this.write(COMMENT);
    if (this.closed) return;
    this.sink.end();
    this.#close(false);
  }

  /** For a response that must wait: watches for the client to leave, and keeps an event stream alive if `mayStream`. */
  hold(mayStream: () => unknown = () => true): void {
    if (this.closed) return;
    this.#timer = setInterval(() => mayStream() && this.write(COMMENT), this.#options.keepAliveMs ?? 5000);
    this.sink.onClose(() => this.#close(true));
  }

  #close(broken: boolean): void {
    if (this.closed) return;
    this.closed = true;
    clearInterval(this.#timer);
    this.onClosed?.(broken);
  }
}

export const COMMENT = ':\n\n';

/** JSON text has no line break of its own, so nothing in a message can end its event. */
export const eventOf = (json: string): string => `data: ${json}\n\n`;
