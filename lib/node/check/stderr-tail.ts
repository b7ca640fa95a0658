// The end of a peer's stderr, which is often all that tells why it has gone.

/** More is kept than is quoted, so that `hide` sees the whole of a secret that the quote would cut. */
const KEPT = 8192;
const QUOTED = 300;

export class StderrTail {
  #text = '';

  add(chunk: string): void {
    this.#text = (this.#text + chunk).slice(-KEPT);
  }

  /** The words to add to how the process ended, with a mark where they were cut. Empty if it wrote nothing. */
  quote(hide = (text: string) => text): string {
    const text = hide(this.#text).trim();
    return text && `; its stderr ended: ${text.length > QUOTED ? '…' : ''}${text.slice(-QUOTED)}`;
  }
}
