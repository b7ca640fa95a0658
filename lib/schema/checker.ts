// One face for the two kinds of schema that a user may bring: a JSON Schema literal, or a Standard Schema.
import { compileAlone } from './compile.ts';
import type { StandardResult, StandardSchema } from './infer.ts';
import { describe, isMembers, type Members } from './run.ts';

/** A JSON Schema object, or a schema of any library that yields one (Zod, ArkType, Valibot with its converter). */
export type Schema = StandardSchema | { readonly [keyword: string]: unknown };

export interface Checked {
  /** The value to go on with: defaults filled in, and transformed if the library does that. */
  value?: unknown;
  issues: string[];
}

export interface Checker {
  jsonSchema: Members;
  check(value: unknown): Checked | Promise<Checked>;
}

/** Throws a `TypeError` that starts with `owner` if the schema is unusable. */
export function checkerFor(schema: Schema, side: 'input' | 'output', owner: string): Checker {
  try {
    // First, because such objects have a `type` too, and some are functions.
    const standard = (schema as Partial<StandardSchema>)['~standard'];
    if (standard) {
      if (!standard.jsonSchema) throw new TypeError('it has no JSON Schema; use a converter');
      return {
        jsonSchema: standard.jsonSchema[side]({ target: 'draft-2020-12' }),
        check(value) {
          const result = standard.validate(value);
          return 'then' in result ? result.then(fromStandard) : fromStandard(result);
        },
      };
    }
    // As a JSON Schema, `{ name: z.string() }` has only unknown keywords, and would let anything through.
    if (Object.values(schema).some((field) => field?.['~standard'])) throw new TypeError('must be a z.object()');
    const validate = compileAlone(schema as Members, side === 'input');
    return { jsonSchema: schema as Members, check: (value) => ({ value, issues: validate(value) }) };
  } catch (error) {
    throw new TypeError(`${owner}, ${side}: ${(error as Error).message}`);
  }
}

function fromStandard({ value, issues = [] }: StandardResult<unknown> & { value?: unknown }): Checked {
  const worded = Array.from(issues, ({ path = [], message }) =>
    describe(
      Array.from(path, (step) => (isMembers(step) ? step.key : step) as PropertyKey),
      message,
    ),
  );
  return { value, issues: worded.slice(0, 20) };
}
