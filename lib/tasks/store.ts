// Where tasks are kept: strings that expire, which any cache or database can hold. A task's record has one writer, so a
// store needs no transactions, even when replicas share it.
import { LimitError, TimeoutError } from '../jsonrpc/errors.ts';
import { LONGEST_TIMER_MS, type MaybePromise } from '../jsonrpc/platform.ts';

/** Keeps tasks for as long as they live. */
export interface TaskStore {
  get(key: string): MaybePromise<string | null | undefined>;
  /** Resolves once `get` would find it. It may be dropped after `ttlMs`. */
  set(key: string, value: string, ttlMs: number): unknown;
}

/** What an entry is charged besides its text. It leaves room for a task in a full store to say how it ended. */
const OVERHEAD = 1024;

/** The default store. When full it refuses more, and drops nothing early: a client may be about to come back for it. */
export function memoryStore(maxBytes: number): TaskStore {
  const entries = new Map<string, { value: string; expires: number }>();
  let bytes = 0;
  let isTimerSet = false;

  /** All tasks live equally long, so the entries expire in their order, and one timer for the first will do. */
  function dropExpired(): void {
    for (const [key, { value, expires }] of entries) {
      if (expires > Date.now()) return dropExpiredIn(expires - Date.now());
      entries.delete(key);
      bytes -= value.length + OVERHEAD;
    }
  }

  function dropExpiredIn(ms: number): void {
    if (isTimerSet) return;
    isTimerSet = true;
    unrefTimer(ms, () => {
      isTimerSet = false;
      dropExpired();
    });
  }

  return {
    get: (key) => entries.get(key)?.value,
    set(key, value, ttlMs) {
      dropExpired();
      const earlier = entries.get(key)?.value.length;
      const growth = value.length - (earlier ?? -OVERHEAD);
      if (bytes + growth > maxBytes && (earlier === undefined || value.length > OVERHEAD)) {
        throw new LimitError(`The tasks would take more room than maxStoredBytes (${maxBytes})`);
      }
      bytes += growth;
      entries.set(key, { value, expires: Date.now() + ttlMs });
      dropExpiredIn(ttlMs);
    },
  };
}

/** Does something with a store, and rejects if that has not settled in time. */
export function withinTime<T>(timeoutMs: number, operation: () => MaybePromise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = unrefTimer(timeoutMs, () =>
      reject(new TimeoutError(`The task store did not answer within storeTimeoutMs (${timeoutMs})`)),
    );
    (async () => operation())()
      .finally(() => clearTimeout(timer))
      .then(resolve, reject);
  });
}

/** A timer that is no reason for a process to stay. Where timers have no `unref` it still fires, as a deadline must. */
function unrefTimer(ms: number, callback: () => void): ReturnType<typeof setTimeout> {
  const timer = setTimeout(callback, Math.min(ms, LONGEST_TIMER_MS));
  (timer as { unref?(): void }).unref?.();
  return timer;
}
