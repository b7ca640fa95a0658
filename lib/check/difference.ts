// Comparing a recorded JSON value with a live one, bar the places that are ignored, and wording what differs.
import { isObject, type JsonObject } from '../jsonrpc/messages.ts';

/** One way in which a live peer departs from a transcript. */
export interface Difference {
  /** The line of the transcript. For an unexpected message, the line that had been reached. */
  line: number;
  kind: 'changed' | 'missing' | 'unsent' | 'unexpected' | 'early' | 'regrouped';
  /** Where in the line's message; empty for the whole of it. */
  pointer: string;
  expected?: unknown;
  got?: unknown;
}

/** A difference as one line of text, safe to print. */
export function describeDifference({ line, kind, pointer, expected, got }: Difference): string {
  const what = {
    changed: `expected ${show(expected)}, got ${show(got)}`,
    missing: `never got ${show(expected)}`,
    unsent: `never sent ${show(expected)}`,
    unexpected: `got the unexpected ${show(got)}`,
    early: `got ${show(got)} before this line was sent`,
    regrouped: `got ${show(got)}, but not batched as recorded`,
  }[kind];
  return `line ${line}${pointer && ` at ${pointer}`}: ${what}`.replace(
    /[\p{Cc}\p{Cf}\u2028\u2029]/gu,
    (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`,
  );
}

/** JSON Pointers as a tree, so that any number of them cost one walk. */
export class Mask {
  ignored = false;
  readonly below = new Map<string, Mask>();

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

type Change = Pick<Difference, 'pointer' | 'expected' | 'got'>;

/** Each place at which two values differ. The order of an object's members does not count. */
export function* changes(expected: unknown, got: unknown, mask: Mask | undefined, pointer: string): Generator<Change> {
  if (mask?.ignored || expected === got) return;
  const alike = Array.isArray(expected) ? Array.isArray(got) : isObject(expected) && isObject(got);
  if (!alike) return yield { pointer, expected, got };
  for (const key of new Set([...Object.keys(expected as object), ...Object.keys(got as object)])) {
    const token = key.replaceAll('~', '~0').replaceAll('/', '~1');
    yield* changes(member(expected, key), member(got, key), mask?.below.get(key), `${pointer}/${token}`);
  }
}

/** A text that is the same for any two values with no `changes` between them. */
export function fingerprint(value: unknown, mask: Mask | undefined): string {
  if (mask?.ignored) return '';
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  const keys = Object.keys(value).filter((key) => !mask?.below.get(key)?.ignored);
  const members = keys.sort().map((key) => JSON.stringify(key) + fingerprint(member(value, key), mask?.below.get(key)));
  return `${Array.isArray(value) ? '[' : '{'}${members.join()}}`;
}

/** Whether a value is nested too deeply to be walked by recursion. */
export const isTooDeep = (value: unknown, levels = 256): boolean =>
  typeof value === 'object' &&
  value !== null &&
  (levels === 0 || Object.values(value).some((inner) => isTooDeep(inner, levels - 1)));

/** An own member of anything that has members. */
export const member = (value: unknown, key: string): unknown =>
  typeof value === 'object' && value !== null && Object.hasOwn(value, key) ? (value as JsonObject)[key] : undefined;

/** What a map holds for a key, made on first use. */
export function entryOf<K, V>(map: Map<K, V>, key: K, make: () => V): V {
  if (!map.has(key)) map.set(key, make());
  return map.get(key) as V;
}

function show(value: unknown): string {
  const text = JSON.stringify(value) ?? 'nothing';
  return text.length > 200 ? `${text.slice(0, 200)}…` : text;
}
