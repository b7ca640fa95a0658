// Comparing a recorded JSON value with a live one, bar the places that are ignored, and wording what differs.
import { isObject } from '../../jsonrpc/messages.ts';
import { entryOf } from '../maps.ts';
import { member, pointerTo } from '../values.ts';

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
  const [recorded, live] = fromNearDifference(expected, got);
  const what = {
    changed: `expected ${show(recorded)}, got ${show(live)}`,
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

/** A live peer departed from a transcript. The message has a line for each of the first differences. */
export class ReplayError extends Error {
  override name = 'ReplayError';
  readonly differences: readonly Difference[];

  constructor(peer: string, differences: readonly Difference[]) {
    const lines = differences.slice(0, 20).map(describeDifference);
    if (differences.length > lines.length) lines.push(`and ${differences.length - lines.length} more`);
    super([`the ${peer} departs from the transcript:`, ...lines].join('\n  '));
    this.differences = differences;
  }
}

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

type Change = Pick<Difference, 'pointer' | 'expected' | 'got'>;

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

/** Two long texts that open alike would be shown alike, so most of what they share is left out. */
function fromNearDifference(one: unknown, other: unknown): unknown[] {
  if (typeof one !== 'string' || typeof other !== 'string') return [one, other];
  let same = 0;
  while (same < one.length && one[same] === other[same]) same++;
  return [one, other].map((text) => (same > 80 ? `…${text.slice(same - 40)}` : text));
}

function show(value: unknown): string {
  const text = JSON.stringify(value) ?? 'nothing';
  return text.length > 200 ? `${text.slice(0, 200)}…` : text;
}
