// A keyword has an argument, such as the 5 of `minLength: 5`. It is read once, here, where a wrong one is refused, and
// is then applied to each value.
// https://json-schema.org/draft/2020-12/json-schema-core#section-7
import { canonicalJson, isMembers, type Key, numberOf } from './json.ts';
import { regExpOf } from './pattern.ts';
import { clip, type Node } from './run.ts';

/** Every keyword, in the order of evaluation. */
export const KEYWORDS: readonly string[] = [
  // The assertions, which test the value itself.
  'type',
  'const',
  'enum',
  'minimum',
  'maximum',
  'exclusiveMinimum',
  'exclusiveMaximum',
  'multipleOf',
  'minLength',
  'maxLength',
  'minItems',
  'maxItems',
  'minProperties',
  'maxProperties',
  'minContains',
  'maxContains',
  'pattern',
  'uniqueItems',
  'required',
  'dependentRequired',
  // The applicators, which hold or name other schemas. `unevaluated*` must come last.
  '$ref',
  '$dynamicRef',
  '$defs',
  'definitions',
  'properties',
  'patternProperties',
  'additionalProperties',
  'propertyNames',
  'dependentSchemas',
  'dependencies',
  'prefixItems',
  'items',
  'additionalItems',
  'contains',
  'allOf',
  'anyOf',
  'oneOf',
  'not',
  'then',
  'else',
  'if',
  'unevaluatedItems',
  'unevaluatedProperties',
];

/** Whether a keyword holds or names other schemas. */
export const isApplicator = (name: string): boolean => KEYWORDS.indexOf(name) >= KEYWORDS.indexOf('$ref');

/** What the reader of an argument can ask of the reader of the whole schema. */
export interface Context {
  draft7: boolean;
  read: (schema: unknown, key?: Key) => Node;
  /** Refuses the schema unless the keyword's argument is as it must be. */
  expect(condition: unknown, what: string): asserts condition;
}

/** The values that `enum` or `const` allows: a few simple ones as they are, or else by their JSON, with their words. */
export type Allowed = unknown[] | { table: Map<string, number>; listed: string };

/** Checks a keyword's argument, and returns it in the form in which it is applied. */
export function readArgument(name: string, argument: unknown, context: Context): unknown {
  switch (name) {
    case 'type': {
      const types = ['string', 'number', 'integer', 'boolean', 'null', 'array', 'object'];
      const names = namesIn([argument].flat(), context);
      context.expect(names.length > 0 && names.every((type) => types.includes(type)), `one of ${types.join(', ')}`);
      return argument;
    }
    case 'const':
      return allowedIn([argument]);
    case 'enum':
      context.expect(Array.isArray(argument), 'an array');
      return allowedIn([...argument]);
    case 'multipleOf':
    case 'minimum':
    case 'maximum':
    case 'exclusiveMinimum':
    case 'exclusiveMaximum':
      context.expect(name !== 'multipleOf' || (argument as number) > 0, 'greater than 0');
      context.expect(typeof argument === 'number', 'a number');
      return argument;
    case 'minLength':
    case 'maxLength':
    case 'minItems':
    case 'maxItems':
    case 'minProperties':
    case 'maxProperties':
    case 'minContains':
    case 'maxContains':
      context.expect(Number.isInteger(argument) && (argument as number) >= 0, 'an integer of at least 0');
      return argument;
    case 'pattern':
      return patternIn(argument, context);
    case 'uniqueItems':
      context.expect(typeof argument === 'boolean', 'a boolean');
      return argument;
    case 'required':
      return namesIn(argument, context);
    case '$ref':
    case '$dynamicRef':
      // Once every identifier is known, read.ts puts the target here, or a way to find it.
      context.expect(typeof argument === 'string', 'a string');
      return undefined;
    case 'patternProperties':
      context.expect(isMembers(argument), 'an object');
      return Object.keys(argument).map((key) => [patternIn(key, context), context.read(argument[key], key)]);
    case '$defs':
    case 'definitions':
    case 'properties':
    case 'dependentRequired':
    case 'dependentSchemas':
    case 'dependencies': {
      context.expect(isMembers(argument), 'an object');
      const entries = Object.entries(argument).map(([key, member]) => {
        const isNames = name === 'dependentRequired' || (name === 'dependencies' && Array.isArray(member));
        return [key, isNames ? namesIn(member, context) : context.read(member, key)] as const;
      });
      return Object.fromEntries(entries);
    }
    case 'items':
      return context.draft7 && Array.isArray(argument)
        ? readArgument('prefixItems', argument, context)
        : context.read(argument);
    case 'prefixItems':
    case 'allOf':
    case 'anyOf':
    case 'oneOf':
      context.expect(Array.isArray(argument) && argument.length > 0, 'an array of schemas');
      return argument.map(context.read);
    case 'not':
      return [context.read(argument), `unlike ${clip(JSON.stringify(argument))}`];
    default:
      return context.read(argument);
  }
}

function namesIn(argument: unknown, context: Context): string[] {
  context.expect(Array.isArray(argument) && argument.every((name) => typeof name === 'string'), 'an array of strings');
  return argument;
}

/** The most values that are searched one by one. */
const FEW = 16;

function allowedIn(values: unknown[]): Allowed {
  if (
    values.length <= FEW &&
    values.every((value) => (typeof value === 'string' ? value.length <= 64 : Number.isFinite(value)))
  )
    return values;
  const table = new Map<string, number>();
  for (const value of values) numberOf(canonicalJson(value), table, true);
  return { table, listed: listOf(values) };
}

/** Allowed values, as an issue quotes them. */
export const listOf = (values: unknown[]): string => clip(JSON.stringify(values).slice(1, -1), 400);

/** A keyword's argument as a regular expression, unless it is of the common kind that takes exponential time. */
function patternIn(source: unknown, context: Context): RegExp {
  context.expect(typeof source === 'string', 'a string');
  // A repeated group that holds one repeated atom and nothing mandatory beside it, as in `(a+)+` or `(\w+\s?)*`.
  const exponential = /(^|[^\\])\((\?:)?(\\.|\[[^\]]*]|[^\\()[])[+*]((\\.|\[[^\]]*]|[^\\()[])[?*])*\)[+*]/;
  context.expect(!exponential.test(source), 'free of nested repeats such as (a+)+');
  const pattern = regExpOf(source);
  context.expect(pattern, 'a regular expression as JavaScript writes it');
  return pattern;
}
