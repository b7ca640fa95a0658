// A tool declares its input, and perhaps its output, as JSON Schema: clients are shown the schema, and the server
// checks values against it. A user may write that schema as a literal, or bring one from a library that implements
// Standard Schema. A `Checker` does both jobs for either kind.
// https://modelcontextprotocol.io/specification/2026-07-28/basic#json-schema-usage
// https://standardschema.dev
import { LEVELS_OF_DEFAULTS, validate } from './compile.ts';
import type { StandardResult, StandardSchema } from './infer.ts';
import { isMembers, type Members } from './json.ts';
import { readSchema } from './read.ts';
import { describe, MAX_ISSUES } from './run.ts';
import { shapeProblem } from './shape.ts';

/** A JSON Schema object, or a schema of any library that yields one (Zod, ArkType, or any other by `withJsonSchema`). */
export type Schema = StandardSchema | { readonly [keyword: string]: unknown };

/** The outcome of checking a value. */
export interface Checked {
  /** The value to go on with: defaults filled in, and transformed if the library does that. */
  value?: unknown;
  /** What is wrong with the value, as `path: problem`. There are none when it is valid. */
  issues: string[];
}

/** A schema that is ready to use. */
export interface Checker {
  /** What the peer is shown. */
  jsonSchema: Members;
  /** Whether a library does the checking, which may then test more than `jsonSchema` says. */
  isOfLibrary?: boolean;
  check(value: unknown): Checked | Promise<Checked>;
}

/** Prepares a schema. If it is unusable, throws a `TypeError` that starts with `owner`, such as `Tool "add"`. */
export function checkerFor(schema: Schema, side: 'input' | 'output', owner: string): Checker {
  try {
    // A library's schema is looked for first, since it may have a `type` as a JSON Schema does, or be a function.
    const standard = (schema as Partial<StandardSchema>)['~standard'];
    // Zod before 3.24 is no Standard Schema. Read as a JSON Schema, it would let anything through.
    if (standard || (schema as Members).safeParse) {
      if (!standard?.jsonSchema) {
        throw new TypeError('it yields no JSON Schema; write withJsonSchema(schema, jsonSchema) to give it one');
      }
      return {
        jsonSchema: standard.jsonSchema[side]({ target: 'draft-2020-12' }),
        isOfLibrary: true,
        check(value) {
          const result = standard.validate(value);
          return 'then' in result ? Promise.resolve(result).then(fromStandard) : fromStandard(result);
        },
      };
    }
    const problem = shapeProblem(schema);
    if (problem) throw new TypeError(problem);
    // What a handler returns is sent as it is.
    const levelsOfDefaults = side === 'input' ? LEVELS_OF_DEFAULTS : 0;
    const root = readSchema(schema);
    return {
      jsonSchema: schema as Members,
      check: (value) => ({ value, issues: validate(root, value, levelsOfDefaults) }),
    };
  } catch (cause) {
    throw new TypeError(`${owner}, ${side}: ${(cause as Error).message}`, { cause });
  }
}

/** Words a library's issues as the validator words its own. */
function fromStandard(result: StandardResult<unknown>): Checked {
  if (!result.issues) return { value: result.value, issues: [] };
  const issues = Array.from(result.issues, ({ path = [], message }) =>
    describe(
      Array.from(path, (step) => (isMembers(step) ? step.key : step) as PropertyKey),
      message,
    ),
  );
  return { issues: issues.slice(0, MAX_ISSUES) };
}
