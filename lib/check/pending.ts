// What one side has sent that has no answer yet.
import { Recent } from './maps.ts';
import type { Asked } from './seen.ts';
import type { TranscriptEvent } from './transcript.ts';

export class Pending {
  readonly #all = new Recent<string, Asked>();
  readonly #invalid = new Recent<string, Asked>(100);
  #nameless = 0;

  /** Oldest first. */
  all(): Iterable<Asked> {
    return this.#all.values();
  }

  /** Those that an error with no id may answer. */
  invalid(): Asked[] {
    return [...this.#invalid.values()];
  }

  find(id: unknown, event?: TranscriptEvent): Asked | undefined {
    return this.#all.get(keyOf(id, event)) ?? this.#all.get(keyOf(id));
  }

  add(asked: Asked): void {
    const { id = null, kind, batch, revision, event } = asked;
    const key = id === null ? `#${this.#nameless++}` : keyOf(id, revision?.handshake === false ? event : undefined);
    this.#all.set(key, asked);
    if (kind === 'invalid' || (batch && !revision?.batches)) this.#invalid.set(key, asked);
  }

  delete(asked: Asked): void {
    for (const key of [keyOf(asked.id, asked.event), keyOf(asked.id), ...this.#invalid.keys()]) {
      if (this.#all.get(key) !== asked) continue;
      this.#all.delete(key);
      this.#invalid.delete(key);
    }
  }
}

const keyOf = (id: unknown, event?: TranscriptEvent): string => `${JSON.stringify(id)} ${event?.http?.id ?? ''}`;
