// Assertions are the keywords that test the value itself: `type`, `minimum`, `required` and the like. Each passes a
// value of a type that it is not about, so `minimum` lets any string through.
// https://json-schema.org/draft/2020-12/json-schema-validation#section-6
import { canonicalJson, has, isMembers, namesOf, numberOf } from './json.ts';
import { type Allowed, listOf } from './keyword.ts';
import type { Run } from './run.ts';

/** Applies an assertion to a value, and tells `run` of any failure. A name that is no assertion's does nothing. */
export function applyAssertion(name: string, argument: unknown, value: unknown, run: Run): unknown {
  if (name === 'type') return applyType(argument as string | string[], value, run);
  if (name === 'const') return applyAllowed(argument as Allowed, '', value, run);
  if (name === 'enum') return applyAllowed(argument as Allowed, 'one of ', value, run);
  const limit = argument as number;

  if (typeof value === 'number') {
    if (name === 'minimum') return value >= limit || run.mustBe(`at least ${limit}`, value);
    if (name === 'maximum') return value <= limit || run.mustBe(`at most ${limit}`, value);
    if (name === 'exclusiveMinimum') return value > limit || run.mustBe(`greater than ${limit}`, value);
    if (name === 'exclusiveMaximum') return value < limit || run.mustBe(`less than ${limit}`, value);
    if (name === 'multipleOf') return isMultiple(value, limit) || run.mustBe(`a multiple of ${limit}`, value);
  } else if (typeof value === 'string') {
    if (name === 'minLength' || name === 'maxLength') {
      // JSON Schema counts code points, where JavaScript counts a surrogate pair twice.
      return assertCount(name, limit, 'characters', run.spend(value).replace(/[^\0-\uffff]/gu, ' ').length, run);
    }
    const pattern = argument as RegExp;
    if (name === 'pattern') return pattern.test(run.spend(value)) || run.mustBe(`like /${pattern.source}/`, value);
  } else if (Array.isArray(value)) {
    if (name === 'minItems' || name === 'maxItems') return assertCount(name, limit, 'items', value.length, run);
    if (name === 'uniqueItems' && argument) return applyUnique(value, run);
  } else if (isMembers(value)) {
    if (name === 'minProperties' || name === 'maxProperties') {
      return assertCount(name, limit, 'properties', namesOf(value).length, run);
    }
    if (name === 'required') for (const key of argument as string[]) if (!has(value, key)) run.fail('is required', key);
  }
}

function applyType(type: string | string[], value: unknown, run: Run): void {
  if (typeof type === 'string' ? isOfType(type, value) : type.some((name) => isOfType(name, value))) return;
  const wanted = [type]
    .flat()
    .map((name) => (name === 'null' ? name : `${/^[aeiou]/.test(name) ? 'an' : 'a'} ${name}`));
  run.mustBe(wanted.join(' or '), value);
}

function isOfType(type: string, value: unknown): boolean {
  if (type === 'number') return Number.isFinite(value);
  if (type === 'integer') return Number.isInteger(value);
  return type === (value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value);
}

function applyAllowed(allowed: Allowed, wording: string, value: unknown, run: Run): void {
  if (Array.isArray(allowed)) {
    if (!allowed.includes(value)) run.mustBe(wording + listOf(allowed), value);
  } else if (numberOf(run.spend(canonicalJson(value)), allowed.table, false) === undefined) {
    run.mustBe(wording + allowed.listed, value);
  }
}

function applyUnique(items: unknown[], run: Run): void {
  const table = new Map<string, number>();
  // Each new item gets a higher number than any before it.
  let highest = -1;
  for (const item of items) {
    const number = numberOf(run.spend(canonicalJson(item)), table, true) as number;
    if (number <= highest) return run.fail('must not repeat an item');
    highest = number;
  }
}

/** Reports a count that is on the wrong side of the limit of a keyword such as `minItems` or `maxItems`. */
export function assertCount(keyword: string, limit: number, unit: string, count: number, run: Run): void {
  const side = keyword.startsWith('min') ? 'least' : 'most';
  if (side === 'least' ? count < limit : count > limit) run.fail(`must have at ${side} ${limit} ${unit}, got ${count}`);
}

/** Binary fractions are inexact: 0.3 / 0.1 is not quite 3. */
const isMultiple = (a: number, b: number): boolean =>
  Number.isInteger(b) ? a % b === 0 : Math.abs(a / b - Math.round(a / b)) <= Math.abs(a / b) * 4e-16;
