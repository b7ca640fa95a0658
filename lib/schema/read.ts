// The first of the validator's two passes, made once. It refuses a schema that is wrong, follows its references, and
// leaves the keywords that count as plain data: no function is made for a schema.
// https://json-schema.org/draft/2020-12/json-schema-core#section-8
import { has, isMembers, type Members } from './json.ts';
import { KEYWORDS, readArgument } from './keyword.ts';
import type { Node, NodeKeywords } from './run.ts';
import { resolve } from './uri.ts';

/** A version of JSON Schema, as the keywords of other versions that it takes no notice of. */
export type Dialect = readonly string[];

/** Other schemas that `$ref` and `$schema` may name. Only `compileSchema` has any: a tool's schema stands alone. */
interface Documents {
  /** The document at a URI, if there is one. */
  get(uri: string): unknown;
  /** The dialect that the document at a URI defines, if it does. */
  dialect(uri: string): Dialect | undefined;
}

/** MCP's default dialect. */
export const DRAFT_2020: Dialect = ['additionalItems'];

/** The dialect that older servers and generators write. */
export const DRAFT_7: Dialect = [
  '$defs',
  '$dynamicRef',
  'prefixItems',
  'dependentRequired',
  'dependentSchemas',
  'minContains',
  'maxContains',
  'unevaluatedItems',
  'unevaluatedProperties',
];

/** A schema that has been read, with what a reference into it needs. */
type Entry = [node: NodeKeywords, source: Members, dialect: Dialect];

type ReadOptions = { maxDepth?: number; documents?: Documents };

/** The state of reading one schema. */
interface Reading extends ReadOptions {
  /** By `URI#anchor`. A resource itself has the empty anchor. */
  named: Map<string, Entry>;
  nodes: Map<unknown, Node>;
  unresolved: (() => void)[];
}

/** Reads a schema. Throws a `TypeError` if it is wrong. */
export function readSchema(schema: unknown, dialect = DRAFT_2020, options?: ReadOptions): Node {
  const reading: Reading = { named: new Map(), nodes: new Map(), unresolved: [], ...options };
  const root = read(reading, schema, '', dialect, '#', 0);
  // References are followed last, when every identifier is known. Following one may add more.
  for (const resolveReference of reading.unresolved) resolveReference();
  // Each refers back to `reading`, and an engine that counts references frees such a cycle late.
  reading.unresolved = [];
  return root;
}

function read(reading: Reading, source: unknown, base: string, inherited: Dialect, where: string, depth: number): Node {
  if (typeof source === 'boolean') return source;
  refuseStandardSchema(source, where);
  if (!isMembers(source)) refuse(where, 'must be an object or a boolean');
  const { maxDepth = 128 } = reading;
  if (depth > maxDepth) refuse(where.slice(0, 60), `is nested deeper than maxDepth (${maxDepth})`);
  const known = reading.nodes.get(source);
  if (known) return known;
  for (const name of Object.keys(source)) refuseStandardSchema(source[name], `${where}/${name}`);

  const dialect = has(source, '$schema') ? dialectOf(reading, String(source.$schema), where) : inherited;
  const draft7 = dialect === DRAFT_7;
  // In draft-07 a `$ref` stands for the whole schema, and whatever is beside it is ignored.
  const schema =
    draft7 && has(source, '$ref')
      ? { $ref: source.$ref, definitions: source.definitions, default: source.default }
      : source;
  const [$id, idAnchor] = typeof schema.$id === 'string' ? resolve(schema.$id, base) : [base];
  const node: NodeKeywords = $id ? { $id } : {};
  if (has(schema, 'unevaluatedItems') || has(schema, 'unevaluatedProperties')) node.needsSeen = true;
  reading.nodes.set(source, node);
  // The first schema under a URI is the resource itself; the rest lie within it.
  if (!reading.named.has(`${$id}#`)) reading.named.set(`${$id}#`, [node, source, dialect]);
  for (const anchor of [idAnchor, schema.$anchor, schema.$dynamicAnchor]) {
    if (anchor && typeof anchor === 'string') reading.named.set(`${$id}#${anchor}`, [node, source, dialect]);
  }

  const keywords = Object.keys(schema).filter(
    (name) => KEYWORDS.includes(name) && !dialect.includes(name) && has(schema, name),
  );
  for (const name of keywords.sort((a, b) => KEYWORDS.indexOf(a) - KEYWORDS.indexOf(b))) {
    const at = `${where}/${name}`;
    node[name] = readArgument(name, schema[name], {
      draft7,
      read: (child, key) => read(reading, child, $id, dialect, key === undefined ? at : `${at}/${key}`, depth + 1),
      expect: (condition, what) => condition || refuse(at, `must be ${what}`),
    });
    if (name !== '$ref' && name !== '$dynamicRef') continue;
    reading.unresolved.push(() => {
      const [uri, fragment] = resolve(schema[name] as string, $id);
      const target =
        find(reading, uri, fragment, dialect, at) ??
        refuse(where, `refers to ${schema[name] as string}, which is not known here`);
      node[name] =
        name === '$ref' ? target : (scope: string[]) => outermost(reading, scope, target, fragment) ?? target;
    });
  }
  // An annotation, kept for `properties` to fill in.
  if (has(schema, 'default')) node.default = schema.default;
  return node;
}

function dialectOf(reading: Reading, uri: string, where: string): Dialect {
  const version = /^https?:\/\/json-schema\.org\/(draft-07|draft\/2020-12)\/schema#?$/.exec(uri)?.[1];
  if (version) return version === 'draft-07' ? DRAFT_7 : DRAFT_2020;
  return (
    reading.documents?.dialect(uri) ?? refuse(where, `has the unsupported dialect ${uri}; use 2020-12 or draft-07`)
  );
}

/** The schema that a reference names: a whole resource, an anchor in it, or a JSON Pointer into it. */
function find(reading: Reading, uri: string, fragment: string, inherited: Dialect, where: string): Node | undefined {
  const resource = reading.named.get(`${uri}#`);
  const document = resource?.[1] ?? reading.documents?.get(uri);
  if (!document) return undefined;
  const node = read(reading, document, uri, inherited, `${uri}#`, 0) as NodeKeywords;
  const { $id = '' } = node;
  if (!fragment.startsWith('/')) return fragment ? reading.named.get(`${$id}#${fragment}`)?.[0] : node;
  let schema: unknown = document;
  for (const token of decoded(fragment, where).split('/').slice(1)) {
    const key = token.replaceAll('~1', '/').replaceAll('~0', '~');
    if (!has(Object(schema), key)) return undefined;
    schema = (schema as Members)[key];
  }
  return read(reading, schema, $id, reading.named.get(`${$id}#`)?.[2] ?? inherited, `${uri}#${fragment}`, 0);
}

/** A `$dynamicRef` that lands on a `$dynamicAnchor` moves on to the first one of that name that was entered. */
function outermost(reading: Reading, scope: string[], target: Node, anchor: string): Node | undefined {
  const anchorIn = (base = '') => {
    const [node, source] = reading.named.get(`${base}#${anchor}`) ?? [];
    return source?.$dynamicAnchor === anchor ? node : undefined;
  };
  return anchorIn((target as NodeKeywords).$id) && scope.map(anchorIn).find(Boolean);
}

/** A library's schema, read as a JSON Schema, would check little or nothing. */
function refuseStandardSchema(value: unknown, where: string): void {
  const members = Object(value);
  // What `z.toJSONSchema()` returns has that member too, but hidden, on a plain object.
  if (!members['~standard'] || !(members.constructor === Object ? { ...members } : members)['~standard']?.validate)
    return;
  refuse(
    where,
    "is a library's schema inside a JSON Schema; write the whole in one of the two, or convert this part, as z.toJSONSchema() does",
  );
}

function decoded(fragment: string, where: string): string {
  try {
    return decodeURIComponent(fragment);
  } catch {
    refuse(where, 'must be a URI, with a "%" written as %25');
  }
}

function refuse(where: string, problem: string): never {
  throw new TypeError(`Invalid schema: ${where} ${problem}`);
}
