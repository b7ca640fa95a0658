// One difference between two versions of what a server offers, and how much it matters.
import { isObject } from '../../jsonrpc/messages.ts';
import { canonicalJson } from '../../schema/json.ts';
import { show } from '../values.ts';

/** From the most serious to the least. `unknown` is a change that may or may not break a caller. */
export const SEVERITIES = ['breaking', 'unknown', 'compatible', 'wording'] as const;

/** A change within one tool, prompt, resource or server. */
export interface Change {
  severity: (typeof SEVERITIES)[number];
  /** The place within it, such as `input.filter.tags[]`. Empty for the whole. */
  path: string;
  message: string;
  /** The whole value on each side, where the message is about one. */
  before?: unknown;
  after?: unknown;
}

/** The change of a named value, either side of which may be absent. The message quotes only short values. */
export function differing(severity: Change['severity'], name: string, before: unknown, after: unknown): Change {
  const [old, now] = [before, after].map((value) => (value === undefined ? 'none' : show(value)));
  const isQuoted = old !== now && severity !== 'wording' && `${old}${now}`.length <= 120;
  const verb =
    before === after ? 'changed' : before === undefined ? 'added' : after === undefined ? 'removed' : 'changed';
  return {
    severity,
    path: '',
    message: isQuoted ? `${name} was ${old}, and is ${now}` : `${name} ${verb}`,
    before,
    after,
  };
}

/** A text that is the same for values that differ only in the order of their members and items. */
export function unordered(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(unordered).sort().join()}]`;
  if (!isObject(value)) return canonicalJson(value);
  return `{${Object.entries(value)
    .map(([name, inner]) => canonicalJson(name) + unordered(inner))
    .sort()
    .join()}}`;
}
