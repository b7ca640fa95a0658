// Every keyword of JSON Schema, as a function from its argument to a check. Assertions look at the value itself;
// applicators hand it, or its parts, to other schemas. A keyword ignores values of a type that it is not about.
import { all, type Check, clip, has, isMembers, type Key, type Members, type Node, namesOf, type Run } from './run.ts';

/** What a keyword can ask of the compiler. */
export interface Context {
  /** The schema that holds the keyword, for its siblings. */
  schema: Members;
  draft7: boolean;
  compile(schema: unknown, key?: Key): Node;
  /** Refuses the schema unless the keyword's argument is as it must be. */
  expect(condition: unknown, what: string): asserts condition;
}

export type Keyword = (argument: unknown, context: Context) => Check | undefined;

const TYPES: Record<string, (value: unknown) => boolean> = {
  string: (value) => typeof value === 'string',
  number: (value) => Number.isFinite(value),
  integer: (value) => Number.isInteger(value),
  boolean: (value) => typeof value === 'boolean',
  null: (value) => value === null,
  array: (value) => Array.isArray(value),
  object: isMembers,
};

export const assertions: Record<string, Keyword> = {
  type(argument, context: Context) {
    const names = namesIn([argument].flat(), context);
    const tests = names.map((name) => has(TYPES, name) && TYPES[name]);
    context.expect(tests.length > 0 && tests.every((test) => !!test), `one of ${Object.keys(TYPES).join(', ')}`);
    const wanted = names.map((name) => (name === 'null' ? name : `${/^[aeiou]/.test(name) ? 'an' : 'a'} ${name}`));
    return (value, run) => tests.some((test) => test(value)) || mustBe(run, wanted.join(' or '), value);
  },
  const: (argument) => among([argument], ''),
  enum(argument, context: Context) {
    context.expect(Array.isArray(argument), 'an array');
    return among(argument, 'one of ');
  },

  minimum: (limit, context) => bound(limit, context, 'at least', (a, b) => a >= b),
  maximum: (limit, context) => bound(limit, context, 'at most', (a, b) => a <= b),
  exclusiveMinimum: (limit, context) => bound(limit, context, 'greater than', (a, b) => a > b),
  exclusiveMaximum: (limit, context) => bound(limit, context, 'less than', (a, b) => a < b),
  multipleOf(step, context: Context) {
    context.expect((step as number) > 0, 'greater than 0');
    // Binary fractions are inexact: 0.3 / 0.1 is not quite 3.
    return bound(step, context, 'a multiple of', (a, b) =>
      Number.isInteger(b) ? a % b === 0 : Math.abs(a / b - Math.round(a / b)) <= Math.abs(a / b) * 4e-16,
    );
  },

  minLength: (limit, context) => size(limit, context, 'least', 'characters', countCharacters),
  maxLength: (limit, context) => size(limit, context, 'most', 'characters', countCharacters),
  minItems: (limit, context) => size(limit, context, 'least', 'items', countItems),
  maxItems: (limit, context) => size(limit, context, 'most', 'items', countItems),
  minProperties: (limit, context) => size(limit, context, 'least', 'properties', countProperties),
  maxProperties: (limit, context) => size(limit, context, 'most', 'properties', countProperties),
  minContains: (limit, context) => void countIn(limit, context),
  maxContains: (limit, context) => void countIn(limit, context),

  pattern(source, context) {
    const pattern = patternIn(source, context);
    return (value, run) =>
      typeof value !== 'string' || matches(pattern, value, run) || mustBe(run, `like /${pattern.source}/`, value);
  },
  uniqueItems(unique, context: Context) {
    context.expect(typeof unique === 'boolean', 'a boolean');
    return (value, run) =>
      !unique ||
      !Array.isArray(value) ||
      new Set(value.map((item) => fingerprint(item, run))).size === value.length ||
      run.fail('must have unique items');
  },
  required: (names, context) => requires(namesIn(names, context), 'is required'),
  dependentRequired: (argument, context) => dependents(argument, context, true),
};

/** In the order of evaluation: `unevaluated*` must come after everything else. */
export const applicators: Record<string, Keyword> = {
  $defs: (argument, context) => void schemasByName(argument, context),
  definitions: (argument, context) => void schemasByName(argument, context),

  properties(argument, context) {
    const properties = schemasByName(argument, context);
    return (value, run, seen) =>
      !isMembers(value) ||
      all(properties, ([name, node]) => {
        if (has(value, name)) return run.descend(node, value, name, seen);
        const { schema } = has(node.schema, 'default') ? node : (node.target ?? node);
        if (has(schema, 'default')) run.defaults.push([value, name, schema.default]);
        return true;
      });
  },
  patternProperties(argument, context) {
    const checks = schemasByName(argument, context).map(([source, node]) => {
      const pattern = patternIn(source, context);
      return eachProperty(node, (name, run) => matches(pattern, name, run));
    });
    return (value, run, seen) => all(checks, (check) => check(value, run, seen));
  },
  additionalProperties(argument, context) {
    const { properties = {}, patternProperties = {} } = context.schema as Record<string, Members>;
    const patterns = Object.keys(patternProperties).map((source) => patternIn(source, context));
    return eachProperty(
      context.compile(argument),
      (name, run) => !has(properties, name) && !patterns.some((pattern) => matches(pattern, name, run)),
    );
  },
  propertyNames(argument, context) {
    const node = context.compile(argument);
    return (value, run) =>
      !isMembers(value) ||
      all(namesOf(value), (name) => run.test(node, name) || run.fail('is not allowed as a name', name));
  },
  dependentSchemas: (argument, context) => dependents(argument, context, false),
  dependencies: (argument, context) => dependents(argument, context),

  prefixItems: tuple,
  items(argument, context) {
    if (context.draft7 && Array.isArray(argument)) return tuple(argument, context);
    const skip = (!context.draft7 && countItems(context.schema.prefixItems)) || 0;
    return eachItem(context.compile(argument), (index) => index >= skip);
  },
  additionalItems(argument, context) {
    const skip = countItems(context.schema.items) ?? Infinity;
    return eachItem(context.compile(argument), (index) => index >= skip);
  },
  contains(argument, context) {
    const node = context.compile(argument);
    const { minContains = 1, maxContains = Infinity } = (context.draft7 ? {} : context.schema) as Record<
      string,
      number
    >;
    return (value, run, seen) => {
      if (!Array.isArray(value)) return true;
      const count = value.filter((item, index) => run.test(node, item) && (seen?.add(index) ?? true)).length;
      const wanted = count < minContains ? `least ${minContains}` : count > maxContains && `most ${maxContains}`;
      return !wanted || run.fail(`must have at ${wanted} matching items, got ${count}`);
    };
  },

  allOf(argument, context) {
    const nodes = schemaList(argument, context);
    return (value, run, seen) => all(nodes, (node) => run.apply(node, value, seen));
  },
  anyOf: (argument, context) => branches(schemaList(argument, context), Infinity),
  oneOf: (argument, context) => branches(schemaList(argument, context), 1),
  not(argument, context) {
    const node = context.compile(argument);
    return (value, run) => !run.test(node, value) || mustBe(run, `unlike ${clip(JSON.stringify(argument))}`, value);
  },
  // oxlint-disable-next-line unicorn/no-thenable -- the name is JSON Schema's
  then: (argument, context) => void context.compile(argument),
  else: (argument, context) => void context.compile(argument),
  if(argument, context) {
    const { then = true, else: otherwise = true } = context.schema;
    const [condition, yes, no] = [argument, then, otherwise].map((one) => context.compile(one)) as [Node, Node, Node];
    return (value, run, seen) => run.apply(run.test(condition, value, seen) ? yes : no, value, seen);
  },

  unevaluatedItems: (argument, context) => eachItem(context.compile(argument), (index, seen) => !seen?.has(index)),
  unevaluatedProperties: (argument, context) =>
    eachProperty(context.compile(argument), (name, _, seen) => !seen?.has(name)),
};

// Checks that several keywords share.

function among(allowed: unknown[], wording: string): Check {
  const fingerprints = new Set(allowed.map((value) => fingerprint(value)));
  const wanted = wording + clip(JSON.stringify(allowed).slice(1, -1), 400);
  return (value, run) => fingerprints.has(fingerprint(value, run)) || mustBe(run, wanted, value);
}

function bound(limit: unknown, context: Context, wording: string, holds: (a: number, b: number) => boolean): Check {
  context.expect(typeof limit === 'number', 'a number');
  return (value, run) => typeof value !== 'number' || holds(value, limit) || mustBe(run, `${wording} ${limit}`, value);
}

type Count = (value: unknown, run: Run) => number | undefined;

function size(argument: unknown, context: Context, side: 'least' | 'most', unit: string, countOf: Count): Check {
  const limit = countIn(argument, context);
  return (value, run) => {
    const count = countOf(value, run) ?? limit;
    const fits = side === 'least' ? count >= limit : count <= limit;
    return fits || run.fail(`must have at ${side} ${limit} ${unit}, got ${count}`);
  };
}

function requires(names: string[], problem: string): Check {
  return (value, run) => !isMembers(value) || all(names, (name) => has(value, name) || run.fail(problem, name));
}

/** A property that brings a list of required names, or a schema, with it. `dependencies` takes either. */
function dependents(argument: unknown, context: Context, byName?: boolean): Check {
  const checks = entriesIn(argument, context).map(([name, dependent]): [string, Check] => {
    if (byName ?? Array.isArray(dependent)) {
      return [name, requires(namesIn(dependent, context), `is required with ${name}`)];
    }
    const node = context.compile(dependent, name);
    return [name, (value, run, seen) => run.apply(node, value, seen)];
  });
  return (value, run, seen) =>
    !isMembers(value) || all(checks, ([name, check]) => !has(value, name) || check(value, run, seen));
}

function eachProperty(node: Node, applies: (name: string, run: Run, seen?: Set<Key>) => boolean): Check {
  return (value, run, seen) =>
    !isMembers(value) ||
    all(namesOf(value), (name) => !applies(name, run, seen) || run.descend(node, value, name, seen));
}

function eachItem(node: Node, applies: (index: number, seen?: Set<Key>) => boolean): Check {
  return (value, run, seen) =>
    !Array.isArray(value) ||
    all(value.keys(), (index) => !applies(index, seen) || run.descend(node, value, index, seen));
}

function tuple(argument: unknown, context: Context): Check {
  const nodes = schemaList(argument, context);
  return (value, run, seen) =>
    !Array.isArray(value) ||
    all(nodes.entries(), ([index, node]) => index >= value.length || run.descend(node, value, index, seen));
}

function branches(nodes: Node[], most: number): Check {
  return (value, run, seen) => {
    let count = 0;
    for (const node of nodes) {
      // One match settles `anyOf`, unless `unevaluated*` needs to know what the others look at.
      if (run.test(node, value, seen) && ++count < most && !seen) return true;
    }
    if (count === 0) return run.failBranches(nodes, value);
    return count <= most || run.fail(`must match only one of the alternatives, got ${count}`);
  };
}

// Reading a keyword's argument.

function countIn(argument: unknown, context: Context): number {
  context.expect(Number.isInteger(argument) && (argument as number) >= 0, 'an integer of at least 0');
  return argument as number;
}

function namesIn(argument: unknown, context: Context): string[] {
  context.expect(Array.isArray(argument) && argument.every((name) => typeof name === 'string'), 'an array of strings');
  return argument;
}

function entriesIn(argument: unknown, context: Context): [string, unknown][] {
  context.expect(isMembers(argument), 'an object');
  return Object.entries(argument);
}

function schemasByName(argument: unknown, context: Context): [string, Node][] {
  return entriesIn(argument, context).map(([name, schema]) => [name, context.compile(schema, name)]);
}

function schemaList(argument: unknown, context: Context): Node[] {
  context.expect(Array.isArray(argument) && argument.length > 0, 'an array of schemas');
  return argument.map((schema, index) => context.compile(schema, index));
}

/** A repeated group that holds one repeated atom and nothing mandatory beside it, as in `(a+)+` or `(\w+\s?)*`. */
const EXPONENTIAL = /(^|[^\\])\((\?:)?(\\.|\[[^\]]*]|[^\\()[])[+*]((\\.|\[[^\]]*]|[^\\()[])[?*])*\)[+*]/;

function patternIn(source: unknown, context: Context): RegExp {
  context.expect(typeof source === 'string', 'a string');
  context.expect(!EXPONENTIAL.test(source), 'free of nested repeats like (a+)+');
  // Patterns in the wild hold escapes such as \_ that the Unicode flag forbids.
  for (const flags of ['u', '']) {
    try {
      return new RegExp(source, flags);
    } catch {}
  }
  context.expect(false, 'a regular expression');
}

// Measuring and comparing values. Whatever reads a whole string or object pays for it in steps.

function matches(pattern: RegExp, text: string, run: Run): boolean {
  run.spend(1 + (text.length >> 4));
  return pattern.test(text);
}

const countItems = (value: unknown): number | undefined => (Array.isArray(value) ? value.length : undefined);

const countProperties: Count = (value) => (isMembers(value) ? namesOf(value).length : undefined);

/** JSON Schema counts code points, where JavaScript counts a surrogate pair twice. */
const countCharacters: Count = (value, run) => {
  if (typeof value !== 'string') return undefined;
  run.spend(value.length >> 4);
  return value.replace(/[^\0-\uffff]/gu, ' ').length;
};

/** Equal for equal JSON values, whatever the order of their properties. */
function fingerprint(value: unknown, run?: Run): string {
  run?.spend(typeof value === 'string' ? 1 + (value.length >> 4) : 1);
  if (Array.isArray(value)) return `[${value.map((item) => fingerprint(item, run)).join()}]`;
  if (!isMembers(value)) return JSON.stringify(value);
  return `{${namesOf(value)
    .sort()
    .map((name) => JSON.stringify(name) + fingerprint(value[name], run))
    .join()}}`;
}

function mustBe(run: Run, wanted: string, value: unknown): false {
  const got = isMembers(value)
    ? 'an object'
    : Array.isArray(value)
      ? 'an array'
      : typeof value === 'string'
        ? JSON.stringify(clip(value))
        : String(value);
  return run.fail(`must be ${wanted}, got ${got}`);
}
