// Comparing two JSON values, bar the places that are ignored.
import { isObject } from '../jsonrpc/messages.ts';
import { entryOf } from './maps.ts';
import { member, pointerTo } from './values.ts';

/** JSON Pointers as a tree, so that any number of them cost one walk. */
export class Mask {
  ignored = false;
  readonly below = new Map<string, Mask>();

  /** What applies one level down. `*` stands for any member or item. */
  static at(masks: readonly Mask[], key: string): Mask[] {
    return masks.flatMap(({ below }) => [below.get(key) ?? [], (key !== '*' && below.get('*')) || []].flat());
  }

  add(pointer: string): this {
    const leaf = pointer
      .split('/')
      .slice(1)
      .reduce<Mask>((node, token) => {
        const key = token.replaceAll('~1', '/').replaceAll('~0', '~');
        return entryOf(node.below, key, () => new Mask());
      }, this);
    leaf.ignored = true;
    return this;
  }
}

const isIgnored = ({ ignored }: Mask): boolean => ignored;

type Change = { pointer: string; expected: unknown; got: unknown };

/** Each place at which two values differ. The order of an object's members does not count. */
export function* changes(expected: unknown, got: unknown, masks: readonly Mask[], pointer: string): Generator<Change> {
  if (masks.some(isIgnored) || expected === got) return;
  const alike = Array.isArray(expected) ? Array.isArray(got) : isObject(expected) && isObject(got);
  if (!alike) return yield { pointer, expected, got };
  for (const key of new Set([...Object.keys(expected as object), ...Object.keys(got as object)])) {
    yield* changes(member(expected, key), member(got, key), Mask.at(masks, key), pointerTo(pointer, key));
  }
}

/** A text that is the same for any two values with no `changes` between them. */
export function fingerprint(value: unknown, masks: readonly Mask[] = []): string {
  if (masks.some(isIgnored)) return '';
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  const keys = Object.keys(value).filter((key) => !Mask.at(masks, key).some(isIgnored));
  const members = keys.sort().map((key) => JSON.stringify(key) + fingerprint(member(value, key), Mask.at(masks, key)));
  return `${Array.isArray(value) ? '[' : '{'}${members.join()}}`;
}
