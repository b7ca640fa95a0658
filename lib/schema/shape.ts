// A bare shape is the fields of an object schema with no schema around them: `{ city: z.string() }`, or
// `{ city: { type: 'string' } }`. Some libraries take one for a schema. Read as a JSON Schema it has only unknown
// keywords, and would let anything through.
import { isMembers } from './json.ts';
import { isApplicator } from './keyword.ts';

/**
 * The name of a field that shows a value to be a bare shape, if it is one. A schema of Zod's kind is proof enough.
 * Plain JSON counts only if nothing but objects stands beside it, and its name is no keyword's or extension's.
 */
export function fieldOfShape(shape: object): string | undefined {
  const holdsOnlyObjects = Object.values(shape).every(isMembers);
  return Object.entries(shape).find(
    ([name, field]) =>
      field?.['~standard'] ||
      (holdsOnlyObjects &&
        /^(string|number|integer|boolean|array)$/.test(field.type) &&
        !isApplicator(name) &&
        !/^(x-|_|default$)/.test(name)),
  )?.[0];
}

/** What is wrong with a value that is a bare shape, and how to mend it. */
export function shapeProblem(shape: object): string | undefined {
  const field = fieldOfShape(shape);
  return (
    field &&
    `"${field}" is a field of a bare shape, which must be wrapped in z.object() or { type: "object", properties }`
  );
}
