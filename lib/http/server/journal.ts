// The events that were sent lately, for clients that resume. One budget covers every session, and the oldest event
// goes first, so a stream that still has an event here has all its later ones too.

/** Roughly what a map spends on an entry and its key. */
const OVERHEAD = 200;

export class Journal {
  readonly #events = new Map<string, string>();
  /** Kept, since a fresh iterator would have to step over every deleted entry. */
  readonly #oldest = this.#events.entries();
  readonly #maxBytes: number;
  #bytes = 0;

  constructor(maxBytes = 16_777_216) {
    this.#maxBytes = maxBytes;
  }

  get(key: string): string | undefined {
    return this.#events.get(key);
  }

  /** The newest event stays even if it alone is past the budget: it may be the answer that a client is polling for. */
  keep(key: string, event: string): void {
    this.#events.set(key, event);
    this.#bytes += event.length + OVERHEAD;
    while (this.#bytes > this.#maxBytes && this.#events.size > 1) {
      const [oldKey, oldEvent] = this.#oldest.next().value as [string, string];
      this.#events.delete(oldKey);
      this.#bytes -= oldEvent.length + OVERHEAD;
    }
  }
}
