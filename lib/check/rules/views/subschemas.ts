// Walking a JSON Schema without running it. Our validator stops at the first thing that it cannot run, such as an older
// dialect or a slow pattern, so what is wrong with a schema is found here, a keyword at a time.
// https://json-schema.org/draft/2020-12/json-schema-core#section-4.3
import { isObject, type JsonObject } from '../../../jsonrpc/messages.ts';
import { KEYWORDS, readArgument } from '../../../schema/keyword.ts';
import { DRAFT_7, DRAFT_2020 } from '../../../schema/read.ts';
import { dig, pointerTo } from '../../values.ts';

/** A schema, and where it stands in the outermost one. */
export interface Subschema {
  schema: JsonObject;
  pointer: string;
  /** Whether it is reached through `properties` alone. */
  isReachable: boolean;
  /** The keywords that are known to mean in its dialect what they mean in 2020-12. */
  keywords: readonly string[];
  /** Whether that dialect is older than 2020-12, so that `items` may be a list. */
  isOlder: boolean;
}

const HOLDS_SCHEMA =
  /^((all|any|one)Of|not|if|then|else|items|prefixItems|contains|propertyNames|(additional|unevaluated)(Items|Properties))$/;
const HOLDS_BY_NAME = /^(properties|patternProperties|\$defs|definitions|dependencies|dependentSchemas)$/;

const without = (...lacking: string[]) => KEYWORDS.filter((name) => !lacking.includes(name));
/** Generators put `$defs` in any draft, where a `$ref` makes schemas of what it holds. */
const NOT_IN_7 = DRAFT_7.filter((name) => name !== '$defs');
const NOT_IN_6 = [...NOT_IN_7, 'if', 'then', 'else'];

/** By a part of the dialect's URI. */
const KEYWORDS_BY_DIALECT: [RegExp, readonly string[]][] = [
  [/draft\/2020-12\//, without(...DRAFT_2020)],
  [/draft\/2019-09\//, without('prefixItems', '$dynamicRef')],
  [/draft-07\//, without(...NOT_IN_7)],
  [/draft-06\//, without(...NOT_IN_6)],
  [/draft-04\//, without(...NOT_IN_6, 'contains', 'propertyNames', 'exclusiveMinimum', 'exclusiveMaximum')],
  // Before draft-04 any word is a legal type.
  [/draft-0[0-3]\//, []],
];
const IN_ANY_DIALECT = ['type', 'properties', 'items', '$defs', 'definitions', 'allOf', 'anyOf', 'oneOf'];

/** A schema and all those inside it. Under a keyword that its dialect lacks, `keywords` is empty. */
export function* schemasIn(root: unknown): Generator<Subschema> {
  const queue: (Omit<Subschema, 'schema'> & { schema: unknown })[] = [
    { schema: root, pointer: '', isReachable: true, keywords: without(...DRAFT_2020), isOlder: false },
  ];
  for (const { schema, ...place } of queue) {
    if (Array.isArray(schema)) {
      for (const [index, inner] of schema.entries())
        queue.push({ ...place, schema: inner, pointer: `${place.pointer}/${index}`, isReachable: false });
    }
    if (!isObject(schema)) continue;
    const { $schema } = schema;
    if (typeof $schema === 'string' && place.keywords.length > 0) {
      place.keywords = KEYWORDS_BY_DIALECT.find(([uri]) => uri.test($schema))?.[1] ?? IN_ANY_DIALECT;
      place.isOlder = !$schema.includes('2020-12');
    }
    yield { schema, ...place };
    for (const [keyword, value] of Object.entries(schema)) {
      const pointer = `${place.pointer}/${keyword}`;
      const keywords = place.keywords.includes(keyword) ? place.keywords : [];
      const below = { ...place, keywords, isReachable: place.isReachable && keyword === 'properties' };
      if (HOLDS_SCHEMA.test(keyword)) queue.push({ ...below, schema: value, pointer });
      else if (HOLDS_BY_NAME.test(keyword) && isObject(value)) {
        for (const [name, inner] of Object.entries(value))
          queue.push({ ...below, schema: inner, pointer: pointerTo(pointer, name) });
      }
    }
  }
}

/** What is wrong at one place in a schema. */
export interface SchemaFault {
  pointer: string;
  problem: string;
}

/** Each keyword whose argument its dialect does not allow. Whether a pattern can be run is not asked. */
export function malformedKeywords(root: JsonObject): SchemaFault[] {
  const faults: SchemaFault[] = [];
  for (const { schema, pointer, keywords, isOlder } of schemasIn(root)) {
    for (const [name, argument] of Object.entries(schema)) {
      if (!keywords.includes(name) || (name === 'pattern' && typeof argument === 'string')) continue;
      const at = `${pointer}/${name}`;
      try {
        // The names in `patternProperties` are patterns, and the rest of it is shaped as `properties` is.
        readArgument(name === 'patternProperties' ? 'properties' : name, argument, {
          draft7: isOlder,
          expect(condition, what) {
            if (!condition) throw new TypeError(`must be ${what}`);
          },
          read(inner, key) {
            const where = key === undefined ? at : pointerTo(at, String(key));
            if (typeof inner !== 'boolean' && !isObject(inner))
              faults.push({ pointer: where, problem: 'must be an object or a boolean' });
            return true;
          },
        });
      } catch (error) {
        faults.push({ pointer: at, problem: (error as Error).message });
      }
    }
  }
  return faults;
}

/** Each `$ref` that plainly leads to nothing in the schema. Where ids or escapes come into it, that is not plain. */
export function danglingReferences(root: JsonObject): SchemaFault[] {
  const all = [...schemasIn(root)];
  if (all.some(({ schema }) => typeof (schema.$id ?? schema.id) === 'string')) return [];
  return all.flatMap(({ schema: { $ref }, pointer }) => {
    if (typeof $ref !== 'string' || /^(#[^/]|#?$)|[%~]/.test($ref)) return [];
    const isFound = $ref.startsWith('#/') && dig(root, ...$ref.split('/').slice(1)) !== undefined;
    return isFound ? [] : { pointer, problem: `refers to ${$ref}, which is not known here` };
  });
}
