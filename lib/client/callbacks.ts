// Running the user's callbacks, whose failures have no call to fail and must not stop the reading of messages.

export interface Faults {
  /** Passes a fault to the user's `onError`. */
  readonly report: (error: unknown) => void;
  /** Runs `work`, and reports what it throws or rejects with. */
  readonly guard: (work: () => unknown) => void;
}

export function faultsTo(onError: (error: Error) => unknown): Faults {
  const report = (error: unknown) => {
    try {
      onError(toError(error));
    } catch {
      // There is nowhere left to report to.
    }
  };
  return { report, guard: (work) => void new Promise((resolve) => resolve(work())).catch(report) };
}

export const toError = (thrown: unknown): Error => (thrown instanceof Error ? thrown : new Error(String(thrown)));

/** The news that an answer is no longer wanted. A listener that comes after the news runs at once. */
export function cancellation({ guard }: Faults) {
  let listeners: (() => void)[] | undefined = [];
  return {
    onCancel: (listener: () => void): void => (listeners ? void listeners.push(listener) : guard(listener)),
    cancel: (): void => {
      const waiting = listeners ?? [];
      listeners = undefined;
      for (const listener of waiting) guard(listener);
    },
  };
}
