// Keeps messages behind the handshake. Over HTTP each has a request of its own, and could otherwise overtake it.

/** Closed while any message that others must wait for is under way. */
export class HandshakeGate {
  #opening?: Promise<unknown>;

  /** Settles when the gate opens. Nothing, if it is open. */
  get opening(): Promise<unknown> | undefined {
    return this.#opening;
  }

  /** Starts a message: at once if the gate is open, and otherwise in its turn. */
  pass(start: () => void): void {
    if (this.#opening) void this.#opening.then(start);
    else start();
  }

  closeUntil(done: Promise<unknown>): void {
    const opening = (this.#opening = Promise.all([this.#opening, done]));
    // Opened a turn late, so that nothing overtakes what has queued behind it.
    void opening.then().then(() => this.#opening === opening && (this.#opening = undefined));
  }
}
