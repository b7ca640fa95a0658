// Waiting for what a peer may never do. Timers are passed in, since plain ECMAScript has none.
import { LONGEST_TIMER_MS, type Signal, type Timers } from '../jsonrpc/platform.ts';

export class Waiter {
  readonly #waits = new Set<() => void>();

  /** Tests the condition of each wait again. */
  wake(): void {
    for (const test of this.#waits) test();
  }

  /** Resolves when the condition holds or the time is up, and rejects if the signal aborts. */
  async until(condition: () => boolean, ms: number, timers: Timers, signal?: Signal): Promise<void> {
    let [timer, test]: [unknown, () => void] = [undefined, () => {}];
    await new Promise<void>((resolve) => {
      test = () => (signal?.aborted || condition() ? resolve() : undefined);
      timer = timers.setTimeout(resolve, Math.min(ms, LONGEST_TIMER_MS));
      this.#waits.add(test);
      signal?.addEventListener('abort', test);
      test();
    });
    timers.clearTimeout(timer as never);
    this.#waits.delete(test);
    signal?.removeEventListener('abort', test);
    if (signal?.aborted) throw signal.reason;
  }
}
