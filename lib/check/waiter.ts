// Waiting for what a peer may never do. The clock is given, since this folder has none of its own.
import type { Signal, Timers } from '../jsonrpc/platform.ts';

export class Waiter {
  readonly #looks = new Set<() => void>();

  /** Has each condition looked at again. */
  wake(): void {
    for (const look of this.#looks) look();
  }

  /** Resolves when the condition holds or the time is up, and rejects if the signal aborts. */
  async until(condition: () => boolean, ms: number, timers: Timers, signal?: Signal): Promise<void> {
    let [timer, look]: [unknown, () => void] = [undefined, () => {}];
    await new Promise<void>((resolve) => {
      look = () => (signal?.aborted || condition() ? resolve() : undefined);
      timer = timers.setTimeout(resolve, Math.min(ms, 2 ** 31 - 1));
      this.#looks.add(look);
      signal?.addEventListener('abort', look);
      look();
    });
    timers.clearTimeout(timer as never);
    this.#looks.delete(look);
    signal?.removeEventListener('abort', look);
    if (signal?.aborted) throw signal.reason;
  }
}
