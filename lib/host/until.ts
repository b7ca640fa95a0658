// Waiting for a callback of the user's, which may never answer, for only as long as the answer is wanted.
import type { MaybePromise, Signal } from '../jsonrpc/platform.ts';

/** Settles as `work` does, unless the signal aborts first. */
export function until<T>(signal: Signal | undefined, work: MaybePromise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal?.reason);
    if (signal?.aborted) abort();
    else signal?.addEventListener('abort', abort);
    void Promise.resolve(work)
      .then(resolve, reject)
      .finally(() => signal?.removeEventListener('abort', abort));
  });
}
