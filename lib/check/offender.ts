// Who is at fault in a breach, and where. The answer must be the same in every run, since a baseline records it: so a
// listed tool is known by its name and not by its index, and a name that the checker made up is no offender.
import type { CheckRedactor } from './check-redactor.ts';
import { cut } from './evidence.ts';
import { shortKey } from './maps.ts';
import type { Breach } from './rule.ts';
import type { SeenMessage } from './seen.ts';
import { dig, member, pointerTo, stepsOf } from './values.ts';

/** The offender in a finding. A fault of the implementation as a whole, such as one of framing, has none. */
export interface Offender {
  /** A kind and a name, such as `tool search`, or a method. */
  subject?: string;
  /** The JSON Pointer of the offending place, from the root of the message. */
  pointer?: string;
  /** The same place within the subject, with `*` for each index, so that it holds when a list changes. */
  place?: string;
}

/** For each list, and the method that uses its items: what an item is called, and the member that names it. */
const KINDS = [
  { list: 'tools', method: 'tools/call', kind: 'tool', key: 'name' },
  { list: 'prompts', method: 'prompts/get', kind: 'prompt', key: 'name' },
  { list: 'resources', method: 'resources/read', kind: 'resource', key: 'uri' },
  { list: 'resourceTemplates', kind: 'template', key: 'uriTemplate' },
];

/** The rules of the layers beneath the methods. One fault there shows in requests of any method. */
const BENEATH_METHODS = /^(stdio|http|lifecycle|meta|jsonrpc)\/(?!answered$)/;

/** The offender in a breach of a rule. `seen` is the message that was judged, or the request that got no answer. */
export function offenderOf(
  ruleId: string,
  breach: Breach,
  seen: SeenMessage | undefined,
  redactor: CheckRedactor,
): Offender {
  const pointer = breach.pointer ?? pointerOfFirst(breach.within, seen?.value);
  const [root, list, index = ''] = stepsOf(pointer ?? '');
  const listed = root === 'result' ? KINDS.find((one) => one.list === list) : undefined;
  const item = listed && nameOf(listed, dig(seen?.value, 'result', listed.list, index));
  const subject = breach.subject ?? item ?? (breach.case || BENEATH_METHODS.test(ruleId) ? undefined : askedFor(seen));
  const place = (item ? pointer?.replace(/^(\/[^/]*){3}/, '') : pointer)?.replace(/\/\d+(?=\/|$)/g, '/*');
  const shown = (text: string | undefined) => shortened(text && redactor.text(text));
  return { subject: shown(subject), pointer: shown(pointer), place: shown(place) };
}

/** What a request names, or else its method. */
function askedFor(seen: SeenMessage | undefined): string | undefined {
  const { method, params, event } = seen?.request ?? seen ?? {};
  if (event?.madeUp === 'method') return undefined;
  const used = KINDS.find((one) => one.method === method);
  return (used && !event?.madeUp && nameOf(used, params)) || method;
}

function nameOf({ kind, key }: (typeof KINDS)[number], owner: unknown): string | undefined {
  const name = member(owner, key);
  return typeof name === 'string' ? `${kind} ${name}` : undefined;
}

/** Two long texts that start alike stay apart. */
const shortened = (text: string | undefined): string | undefined =>
  text ? (cut(text) === text ? text : `${cut(text)}${String(shortKey(text))}`) : undefined;

/** The pointer of each object and `uri` in a message. It is made once, since a long list may have a breach for every item. */
const pointers = new WeakMap<object, Map<unknown, string>>();

/** The pointer of the first of these values that is part of the message. */
function pointerOfFirst(values: readonly unknown[] | undefined, message: unknown): string | undefined {
  if (!values || typeof message !== 'object' || message === null) return undefined;
  const known = pointers.get(message) ?? new Map<unknown, string>([[message, '']]);
  if (!pointers.has(message)) {
    // A map visits what is added to it meanwhile.
    for (const [owner, pointer] of known) {
      for (const [key, inner] of typeof owner === 'object' && owner !== null ? Object.entries(owner) : []) {
        const isPlace = typeof inner === 'object' || key === 'uri';
        if (isPlace && !known.has(inner)) known.set(inner, pointerTo(pointer, key));
      }
    }
    pointers.set(message, known);
  }
  return values.map((one) => known.get(one)).find(Boolean);
}
