// JavaScript values as JSON sees them: what is an object, which properties it has, and when two values are equal.
// https://json-schema.org/draft/2020-12/json-schema-core#section-4.2

/** A property's name or an item's index. */
export type Key = string | number;

/** A JSON object. */
export type Members = Record<string, unknown>;

/** Whether a value is an object in JSON's sense, which leaves out arrays and null. */
export const isMembers = (value: unknown): value is Members =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Whether an object has a property as JSON would see it: one that is inherited or undefined is absent. */
export const has = (object: Members, name: string): boolean =>
  Object.hasOwn(object, name) && object[name] !== undefined;

/** The names of an object's properties, as JSON would see them. */
export const namesOf = (object: Members): string[] => Object.keys(object).filter((name) => object[name] !== undefined);

/** JSON with sorted keys: one text for each value, to compare or to digest. It is empty for what JSON cannot hold. */
export function canonicalJson(value: unknown): string {
  const sortKeys = (_: string, item: unknown) =>
    isMembers(item) ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1))) : item;
  return JSON.stringify(value, typeof value === 'object' ? sortKeys : undefined) ?? '';
}

/**
 * The number that a table has for a text. With `adds`, a new text gets the next one. V8 hashes a string of more than
 * 16,383 characters by its length alone, so a long text is looked up by the numbers of its pieces.
 */
export function numberOf(text: string, table: Map<string, number>, adds: boolean): number | undefined {
  const key =
    text.length > 16_000 ? text.replace(/[^]{1,8000}/g, (piece) => `#${numberOf(` ${piece}`, table, adds)}`) : text;
  if (adds && !table.has(key)) table.set(key, table.size);
  return table.get(key);
}
