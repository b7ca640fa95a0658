// A map for keys that a peer chooses, such as request ids and URIs. V8 hashes a string of more than 16,383
// characters by its length alone, so in a plain `Map` each such key is compared with every other of its length.
// Here the long keys are found by binary search, which no choice of keys can slow.

const LONGEST_HASHED = 16_383;

/** Values by key, in the order in which they were added. */
export class LongKeyMap<Key extends string | number, Value> {
  /** A long key is stood in for by its box. */
  private readonly entries = new Map<Key | [Key] | undefined, Value>();
  /** A box for each long key, sorted by key. Most maps never see one. */
  private boxes?: [Key][];

  get size(): number {
    return this.entries.size;
  }

  keys(): Key[] {
    return Array.from(this.entries.keys(), (key) => (Array.isArray(key) ? key[0] : key) as Key);
  }

  values(): Iterable<Value> {
    return this.entries.values();
  }

  get(key: Key): Value | undefined {
    return this.entries.get(this.standIn(key));
  }

  set(key: Key, value: Value): void {
    this.entries.set(this.standIn(key, 'add'), value);
  }

  /** Returns whether the key was there. */
  delete(key: Key): boolean {
    return this.entries.delete(this.standIn(key, 'remove'));
  }

  /** What `entries` has for a key: the key itself, or its box, which `change` adds or removes. */
  private standIn(key: Key, change?: 'add' | 'remove'): Key | [Key] | undefined {
    if (typeof key !== 'string' || key.length <= LONGEST_HASHED) return key;
    const boxes = (this.boxes ??= []);
    let low = 0;
    for (let high = boxes.length; low < high; ) {
      const middle = (low + high) >> 1;
      if ((boxes[middle] as [Key])[0] < key) low = middle + 1;
      else high = middle;
    }
    if (boxes[low]?.[0] === key) return change === 'remove' ? boxes.splice(low, 1)[0] : boxes[low];
    if (change !== 'add') return undefined;
    boxes.splice(low, 0, [key]);
    return boxes[low];
  }
}
