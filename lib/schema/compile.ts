// A JSON Schema is an object of keywords, each of which tests a value or applies further schemas to it. The validator
// makes two passes. read.ts checks the schema, once, and run.ts then walks it beside each value. keyword.ts reads
// each keyword, and assertions.ts and applicators.ts apply it. MCP's default dialect is 2020-12.
// https://modelcontextprotocol.io/specification/2026-07-28/basic#json-schema-usage
// https://json-schema.org/draft/2020-12/json-schema-core
import { applyKeyword } from './applicators.ts';
import { has, isMembers, type Members } from './json.ts';
import { isApplicator, KEYWORDS } from './keyword.ts';
import { type Dialect, DRAFT_7, DRAFT_2020, readSchema } from './read.ts';
import { type Defaults, type Node, Run } from './run.ts';

/** A JSON Schema: an object, or `true` or `false`. */
export type JsonSchema = boolean | { readonly [keyword: string]: unknown };

/** How `compileSchema` reads a schema, and how much work it allows. */
export interface SchemaOptions {
  /** The dialect of a schema with no `$schema`. Default: `'2020-12'`. */
  dialect?: '2020-12' | 'draft-07';
  /** Other schemas that `$ref` may name, by URI. Nothing is ever fetched. */
  documents?: Record<string, JsonSchema>;
  /** The deepest nesting of schemas. Default: 128. */
  maxDepth?: number;
  /** The work allowed for one value, on top of 16 steps for each character of its JSON. Default: 1,000,000. */
  maxSteps?: number;
  /** Sets each missing property that declares a `default`, in a value that is valid. Default: false. */
  fillDefaults?: boolean;
}

/** A default may lack properties that have defaults of their own. A recursive schema would never run out of them. */
export const LEVELS_OF_DEFAULTS = 4;

/**
 * Returns a function from a value to its issues, such as `limit: must be at most 1000, got 5000`; there are none
 * when it is valid. Throws a `TypeError` if the schema itself is wrong.
 */
export function compileSchema(schema: JsonSchema, options: SchemaOptions = {}): (value: unknown) => string[] {
  const { dialect, documents = {} } = options;
  const get = (uri: string) => (has(documents, uri) ? documents[uri] : undefined);
  const dialectAt = (uri: string): Dialect | undefined => {
    const { $vocabulary } = (get(uri) ?? {}) as Members;
    if (!isMembers($vocabulary)) return undefined;
    const asserts = Object.keys($vocabulary).some((name) => name.endsWith('/validation'));
    return asserts ? DRAFT_2020 : [...DRAFT_2020, ...KEYWORDS.filter((name) => !isApplicator(name))];
  };
  const root = readSchema(schema, dialect === 'draft-07' ? DRAFT_7 : DRAFT_2020, {
    maxDepth: options.maxDepth,
    documents: { get, dialect: dialectAt },
  });
  return (value) => validate(root, value, options.fillDefaults ? LEVELS_OF_DEFAULTS : 0, options.maxSteps);
}

/** The issues of a value. If there are none, it is given as many levels of defaults as are asked for. */
export function validate(node: Node, value: unknown, levelsOfDefaults = 0, maxSteps = 1_000_000): string[] {
  const run = new Run(applyKeyword, value, maxSteps);
  try {
    run.apply(node, value);
  } catch (error) {
    return [`cannot be checked: ${(error as Error).message}`];
  }
  if (levelsOfDefaults > 0 && run.defaults.length > 0) fill(run.defaults, levelsOfDefaults, maxSteps);
  return run.issues;
}

/** Sets defaults. Each list is emptied on the way, since several others may hold it. */
function fill(defaults: Defaults, levels: number, maxSteps: number): void {
  for (const entry of defaults.splice(0)) {
    if (Array.isArray(entry)) fill(entry, levels, maxSteps);
    else {
      // A copy, since handlers may change it.
      const copy = (entry.object[entry.name] = JSON.parse(JSON.stringify(entry.value)));
      validate(entry.node, copy, levels - 1, maxSteps);
    }
  }
}
