// The timers of the client's unanswered requests. A server that awaits our answer to a question of its own is not
// late, so they stand still meanwhile. Only the client needs this, and so a server does not load it.
// https://modelcontextprotocol.io/specification/2025-11-25/basic/lifecycle#timeouts
import { now, startTimer } from '../jsonrpc/clock.ts';
import type { Timers } from '../jsonrpc/platform.ts';

/** The timeout of one request. */
interface Timeout {
  id: number;
  expire: () => void;
  /** What was left when the host's timer last started. */
  remainingMs: number;
  startedAt: number;
  timer: unknown;
  /** Its neighbours among those that are not yet cleared. */
  older: Timeout | undefined;
  newer: Timeout | undefined;
}

/** A suspension of the timeouts, with the id of the last one that was set before it. */
interface Pause {
  lastId: number;
}

/** Timers that can be suspended. Each lasts until it is cleared, even if it has fired. */
export class PausableTimers implements Timers {
  readonly #timers: Timers | undefined;
  // The two ends of a linked list. In V8 a Set with this much turnover keeps finished calls alive until a full
  // collection, and an object with numbers as keys is slow.
  #oldest?: Timeout;
  #newest?: Timeout;
  #nextId = 1;
  /** Oldest first. While there is one, no timer runs. */
  readonly #pauses = new Set<Pause>();

  constructor(timers: Timers | undefined) {
    this.#timers = timers;
  }

  setTimeout(expire: () => void, ms: number): Timeout {
    const older = this.#newest;
    const id = this.#nextId++;
    const timeout: Timeout = { id, expire, remainingMs: ms, startedAt: 0, timer: undefined, older, newer: undefined };
    if (older) older.newer = timeout;
    else this.#oldest = timeout;
    this.#newest = timeout;
    if (this.#pauses.size === 0) this.#start(timeout);
    return timeout;
  }

  clearTimeout(timeout: Timeout): void {
    const { older, newer, timer } = timeout;
    if (older) older.newer = newer;
    else if (this.#oldest === timeout) this.#oldest = newer;
    // Otherwise it has been cleared already.
    else return;
    if (newer) newer.older = older;
    else this.#newest = older;
    // A finished call that is yet to be collected must not keep the later ones alive.
    timeout.older = timeout.newer = undefined;
    if (timer !== undefined) this.#timers?.clearTimeout(timer as never);
    if (this.#pauses.size > 0) this.#endOutlivedPauses();
  }

  /**
   * Suspends every timeout while `work` runs. Only a request that is unanswered by now can be waiting for our answer.
   * So the pause ends with the last of those, even if `work` never settles.
   */
  async whilePaused<T>(work: () => Promise<T>): Promise<T> {
    if (!this.#oldest) return work();
    if (this.#pauses.size === 0) {
      for (let timeout: Timeout | undefined = this.#oldest; timeout; timeout = timeout.newer) {
        this.#timers?.clearTimeout(timeout.timer as never);
        // With no clock, the time that has passed is unknown, and none is counted.
        timeout.remainingMs -= now(this.#timers) - timeout.startedAt || 0;
      }
    }
    const pause = { lastId: this.#nextId - 1 };
    this.#pauses.add(pause);
    try {
      return await work();
    } finally {
      this.#endPause(pause);
    }
  }

  #start(timeout: Timeout): void {
    timeout.startedAt = now(this.#timers);
    timeout.timer = startTimer(this.#timers, timeout.expire, timeout.remainingMs);
  }

  #endPause(pause: Pause): void {
    if (!this.#pauses.delete(pause) || this.#pauses.size > 0) return;
    for (let timeout: Timeout | undefined = this.#oldest; timeout; timeout = timeout.newer) this.#start(timeout);
  }

  /** Ends each pause whose requests have all been settled. */
  #endOutlivedPauses(): void {
    for (const pause of this.#pauses) {
      if (this.#oldest && pause.lastId >= this.#oldest.id) return;
      this.#endPause(pause);
    }
  }
}
