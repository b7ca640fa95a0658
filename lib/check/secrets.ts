// Values known to be secret, each with what is shown in its place. Recordings, HTTP transcripts and the stderr of a
// configured server all go through this; they differ only in how they come to know a secret.

export class Secrets {
  readonly #standIns = new Map<string, string>();
  readonly #shortest: number;

  /** Values shorter than `shortest`, such as `true` or a port, would blot out ordinary words. */
  constructor(shortest = 6) {
    this.#shortest = shortest;
  }

  add(secret: string, standIn: string): void {
    if (secret.length >= this.#shortest) this.#standIns.set(secret, standIn);
  }

  has(secret: string): boolean {
    return this.#standIns.has(secret);
  }

  /** The longest goes first, since one may hold another, and a stand-in is not searched again. */
  hide(text: string, among = [...this.#standIns.keys()]): string {
    const [longest, ...rest] = among.filter((one) => text.includes(one)).sort((a, b) => b.length - a.length);
    if (longest === undefined) return text;
    const pieces = text.split(longest).map((piece) => this.hide(piece, rest));
    return pieces.join(this.#standIns.get(longest));
  }
}
