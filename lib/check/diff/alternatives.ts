// A schema as a list of alternatives, each for one type and free of unions: a value is valid if it fits any of them.
// So `{"type": ["string", "null"]}` and an `anyOf` of the two become the same list.
import { canonicalJson } from '../../schema/json.ts';
import { entryOf } from '../maps.ts';
import { NOTHING, type SchemaNode } from './nodes.ts';

/** The values of one type that pass all of `parts`. */
export interface Alternative {
  type: string;
  /** Their unions have been decided, and their `all` are among them. */
  parts: SchemaNode[];
  /** All of its values by their JSON, if they are listed. */
  values?: Map<string, unknown>;
}

/** A comparison would take more work than it is allowed. */
export class TooComplex extends Error {}

/** The most ways in which the unions at one place may be decided. */
const MAX_CHOICES = 512;

type Union = NonNullable<SchemaNode['unions']>[number];

/** The alternatives of the values that pass all of `nodes`. */
export function alternativesOf(nodes: readonly SchemaNode[]): Alternative[] {
  const choices = [{ parts: withAll(nodes), taken: new Map<Union, number>() }];
  const found: (Alternative & { taken: Map<Union, number> })[] = [];
  for (const { parts, taken } of choices) {
    const union = parts.flatMap(({ unions = [] }) => unions).find((one) => !taken.has(one));
    if (!union) found.push(...byType(parts).map((one) => ({ ...one, taken })));
    else if (choices.length + union.branches.length > MAX_CHOICES) throw new TooComplex();
    for (const [index, branch] of union?.branches.entries() ?? [])
      choices.push({ parts: withAll([...parts, branch]), taken: new Map(taken).set(union as Union, index) });
  }
  // A `oneOf` is an `anyOf` as long as no value can fit two of its branches. Otherwise it is kept as opaque too.
  return found.map((one) => {
    const overlaps = ([union, index]: [Union, number]) =>
      union.signature && found.some((other) => (other.taken.get(union) ?? index) !== index && !areDisjoint(one, other));
    const opaque = [...one.taken]
      .filter(overlaps)
      .map(([union]) => ({ keyword: 'oneOf', signature: union.signature?.() ?? '' }));
    return opaque.length > 0 ? { ...one, parts: [...one.parts, { assertions: {}, opaque }] } : one;
  });
}

/** Whether it is certain that no value fits both: by type, by their lists of values, or by a property that tags them. */
export function areDisjoint(one: Alternative, other: Alternative): boolean {
  if (areApart(one, other)) return true;
  if (one.type !== 'object') return false;
  return [...requiredBy(one), ...requiredBy(other)].some((name) =>
    typesOf(one, name).every((ours) => typesOf(other, name).every((theirs) => areApart(ours, theirs))),
  );
}

// Each branch of a union is held against every other, so what is asked of one is worked out once.
const propertyTypes = new WeakMap<Alternative, Map<string, Alternative[]>>();
const requiredNames = new WeakMap<Alternative, ReadonlySet<string>>();

/** What a property may be, by type. */
function typesOf(object: Alternative, name: string): Alternative[] {
  const byName = entryOf(propertyTypes, object, () => new Map<string, Alternative[]>());
  const isDeclared = object.parts.some(({ properties }) => properties?.has(name));
  // All undeclared properties are alike. The prefix keeps their key apart from that of a property named "".
  return entryOf(byName, isDeclared ? `.${name}` : '', () => byType(withAll(propertyOf(object, name))));
}

const areApart = (one: Alternative, other: Alternative): boolean =>
  familyOf(one.type) !== familyOf(other.type) ||
  (!!one.values && !!other.values && ![...one.values.keys()].some((key) => other.values?.has(key)));

/** Integers are numbers. Any other type stands alone. */
export const familyOf = (type: string): string => (type === 'integer' ? 'number' : type);

/** The argument of an assertion in each part that has it. */
export const argumentsOf = <T>({ parts }: Pick<Alternative, 'parts'>, keyword: string): T[] =>
  parts.filter(({ assertions }) => keyword in assertions).map(({ assertions }) => assertions[keyword] as T);

/** The names that an object must have. */
export const requiredBy = (object: Alternative): ReadonlySet<string> =>
  entryOf(requiredNames, object, () => new Set(argumentsOf<string[]>(object, 'required').flat()));

/** The schemas that a property must pass. With no name, those for a property that is not declared. */
export const propertyOf = ({ parts }: Alternative, name?: string): SchemaNode[] =>
  parts.flatMap(
    (part) => (name === undefined ? undefined : part.properties?.get(name)) ?? part.additionalProperties ?? [],
  );

/** The schemas that the item at an index must pass. */
export const itemOf = ({ parts }: Alternative, index: number): SchemaNode[] =>
  parts.flatMap((part) => part.prefixItems?.[index] ?? part.items ?? []);

/** Whether these schemas plainly accept every value. */
export const acceptAll = (nodes: readonly SchemaNode[]): boolean =>
  nodes.every(
    (node) =>
      Object.keys(node.assertions).length === 0 &&
      Object.keys(node).every((key) => key === 'assertions' || key === 'annotations'),
  );

/** Whether these schemas plainly accept no value. */
export const acceptNone = (nodes: readonly SchemaNode[]): boolean => nodes.includes(NOTHING);

/** The nodes with all that they take in by `allOf` and `$ref`. */
export function withAll(nodes: readonly SchemaNode[]): SchemaNode[] {
  const all = new Set(nodes);
  for (const node of all) for (const inner of node.all ?? []) all.add(inner);
  return [...all];
}

const FINITE_TYPES: Record<string, unknown[]> = { null: [null], boolean: [true, false] };

/** One alternative for each type that all parts allow. Their unions are not looked at. */
function byType(parts: SchemaNode[]): Alternative[] {
  const types = argumentsOf<string | string[]>({ parts }, 'type').map((type) => [type].flat());
  const lists = [
    ...argumentsOf<unknown[]>({ parts }, 'enum'),
    ...argumentsOf({ parts }, 'const').map((value) => [value]),
  ];
  const [listed, ...others] = lists.map((list) => new Map(list.map((value) => [canonicalJson(value), value])));
  const allows = (type: string) => types.every((names) => names.includes(type) || names.includes(familyOf(type)));
  const allowed = ['null', 'boolean', allows('number') ? 'number' : 'integer', 'string', 'array', 'object'].filter(
    allows,
  );
  return allowed.flatMap((type) => {
    const candidates = listed
      ? [...listed]
      : FINITE_TYPES[type]?.map((value) => [canonicalJson(value), value] as const);
    const kept = candidates?.filter(([key, value]) => isOfType(value, type) && others.every((list) => list.has(key)));
    return kept?.length === 0 ? [] : { type, parts, values: kept && new Map(kept) };
  });
}

const isOfType = (value: unknown, type: string): boolean =>
  type === 'integer'
    ? Number.isInteger(value)
    : type === (value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value);
