// A list that is read in pages. A cursor names the entry that comes next, and not a position. So any replica can go
// on from it, and an entry that comes or goes between two pages makes no other be missed or repeated.
import { LongKeyMap } from '../jsonrpc/long-key-map.ts';

/** What a cursor has before the key of its entry. */
const PREFIX = 'from:';

/** In place of `super`, which Babel turns into a use of `Reflect.get` that Duktape lacks. */
const inherited = LongKeyMap.prototype;

/** Values by key, in the order in which they were added. */
export class PagedList<T> extends LongKeyMap<string, T> {
  // These three are made when first needed, and kept until a change.
  private valueList?: T[];
  private keyList?: string[];
  private positions?: LongKeyMap<string, number>;
  /** Where the last page ended. One client that reads page after page goes on from there, and needs no `positions`. */
  private nextStart = 0;

  override values(): readonly T[] {
    return (this.valueList ??= [...inherited.values.call(this)]);
  }

  override set(key: string, value: T): void {
    this.valueList = this.keyList = this.positions = undefined;
    inherited.set.call(this, key, value);
  }

  override delete(key: string): boolean {
    this.valueList = this.keyList = this.positions = undefined;
    return inherited.delete.call(this, key);
  }

  /** Up to `size` values, from `cursor` or else from the start. Returns nothing if the cursor names no entry. */
  page(cursor: unknown, size: number): { values: readonly T[]; nextCursor?: string } | undefined {
    if (cursor === undefined && this.size <= size) return { values: this.values() };
    const keys = (this.keyList ??= this.keys());
    let start: number | undefined = 0;
    if (cursor !== undefined) {
      if (typeof cursor !== 'string' || !cursor.startsWith(PREFIX)) return undefined;
      const key = cursor.slice(PREFIX.length);
      if (!this.positions && keys[this.nextStart] !== key) {
        this.positions = new LongKeyMap();
        for (const [position, one] of keys.entries()) this.positions.set(one, position);
      }
      start = this.positions ? this.positions.get(key) : this.nextStart;
      if (start === undefined) return undefined;
    }
    this.nextStart = start + size;
    const next = keys[this.nextStart];
    return { values: this.values().slice(start, start + size), nextCursor: next === undefined ? next : PREFIX + next };
  }
}
