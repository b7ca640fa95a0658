// Newline framing: chunks of text in, whole lines out. Each character is searched once, however the stream is
// cut, and a line past the limit is skipped instead of stored.

export interface LineOptions {
  maxBytes: number;
  /** Measures text in bytes. It comes from the platform, which knows the encoding. */
  byteLength(text: string): number;
  /** Gets each line that is not blank. A CR before the newline stays on, since JSON takes it for a space. */
  onLine(line: string): void;
  /** Gets the start of a line as soon as it passes the limit. */
  onTooLong(head: string): void;
  /** Gets the end of such a line, once it is over. */
  onSkipped?(tail: string): void;
}

export class LineSplitter {
  readonly #options: LineOptions;
  /** The unfinished line; past the limit, only its last characters. */
  #partial = '';
  #bytes = 0;

  constructor(options: LineOptions) {
    this.#options = options;
  }

  push(chunk: string): void {
    let start = 0;
    for (let end = chunk.indexOf('\n'); end !== -1; end = chunk.indexOf('\n', start)) {
      const piece = chunk.slice(start, end);
      start = end + 1;
      // A character takes three bytes at most, so a short and whole line needs no measuring.
      if (this.#bytes === 0 && piece.length * 3 <= this.#options.maxBytes) this.#emit(piece);
      else {
        this.#append(piece);
        this.flush();
      }
    }
    if (start < chunk.length) this.#append(chunk.slice(start));
  }

  /** Ends the current line. Call it at the end of input, where the last newline may be missing. */
  flush(): void {
    const line = this.#partial;
    const skipped = this.#bytes > this.#options.maxBytes;
    this.#partial = '';
    this.#bytes = 0;
    if (skipped) this.#options.onSkipped?.(line);
    else this.#emit(line);
  }

  #append(piece: string): void {
    const { maxBytes } = this.#options;
    const fitted = this.#bytes <= maxBytes;
    this.#bytes += this.#options.byteLength(piece);
    this.#partial += piece;
    if (this.#bytes <= maxBytes) return;
    if (fitted) this.#options.onTooLong(this.#partial.slice(0, 200));
    this.#partial = this.#partial.slice(-200);
  }

  #emit(line: string): void {
    // Trimming also takes off a byte order mark.
    const text = line.trimStart();
    if (text !== '') this.#options.onLine(text);
  }
}
