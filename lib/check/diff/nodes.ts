// A JSON Schema as a graph that is easy to compare: references are followed, both dialects are spelled alike, and each
// keyword that cannot be reasoned about is reduced to a text, which is the same for keywords that mean the same.
// https://json-schema.org/draft/2020-12/json-schema-core
import { isObject, type JsonObject } from '../../jsonrpc/messages.ts';
import { canonicalJson } from '../../schema/json.ts';
import { DRAFT_7, DRAFT_2020 } from '../../schema/read.ts';
import { member } from '../values.ts';
import { unordered } from './change.ts';

/** One schema. A value is valid if it passes every member. */
export interface SchemaNode {
  /** Keywords that test the value itself, such as `type` and `minimum`, each with an argument of the right form. */
  assertions: JsonObject;
  /** Keywords that test nothing, such as `description`. */
  annotations?: JsonObject;
  /** From `allOf` and `$ref`. */
  all?: SchemaNode[];
  /** From `anyOf` and `oneOf`. Only a `oneOf` has a signature. */
  unions?: { branches: SchemaNode[]; signature?: () => string }[];
  properties?: Map<string, SchemaNode>;
  additionalProperties?: SchemaNode;
  propertyNames?: SchemaNode;
  prefixItems?: SchemaNode[];
  items?: SchemaNode;
  /** Keywords that can only be told equal or not, each with the one type that it tests, if there is one. */
  opaque?: { keyword: string; signature: string; type?: string }[];
}

/** The schema `false`. */
export const NOTHING: SchemaNode = { assertions: { type: [] } };

const ANNOTATIONS = ['title', 'description', 'examples', 'default', 'deprecated', 'readOnly', 'writeOnly'];

const isNumber = (value: unknown): boolean => typeof value === 'number';
const isText = (value: unknown): boolean => typeof value === 'string';
const isTextList = (value: unknown): boolean => Array.isArray(value) && value.every(isText);
const isSchema = (value: unknown): boolean => typeof value === 'boolean' || isObject(value);
const isSchemaList = (value: unknown): boolean => Array.isArray(value) && value.every(isSchema);
const each = <T>(names: string, value: T): [string, T][] => names.split(' ').map((name) => [name, value]);

/** For each keyword that is understood, the form of its argument. */
const FORMS = new Map<string, (argument: unknown) => boolean>([
  ...each('minimum maximum exclusiveMinimum exclusiveMaximum multipleOf', isNumber),
  ...each('minLength maxLength minItems maxItems minProperties maxProperties', isNumber),
  ...each('pattern format', isText),
  ...each('additionalProperties propertyNames items', isSchema),
  ...each('allOf anyOf oneOf prefixItems', isSchemaList),
  [
    'type',
    (type) =>
      [type]
        .flat()
        .every((name) =>
          /^(null|boolean|integer|number|string|array|object)$/.test(isText(name) ? (name as string) : ''),
        ),
  ],
  ['enum', Array.isArray],
  ['const', () => true],
  ['required', isTextList],
  ['uniqueItems', (value) => typeof value === 'boolean'],
  ['properties', (value) => isObject(value) && Object.values(value).every(isSchema)],
]);

/** The other keywords that test something, each with its type and the neighbours that its meaning depends on. */
const OPAQUE = new Map<string, { type?: string; neighbours?: string[] | 'all' }>([
  ...each('not $ref $dynamicRef $recursiveRef', {}),
  ...each('dependentRequired dependentSchemas dependencies', { type: 'object' }),
  ['if', { neighbours: ['then', 'else'] }],
  ['contains', { type: 'array', neighbours: ['minContains', 'maxContains'] }],
  ['patternProperties', { type: 'object', neighbours: ['additionalProperties'] }],
  ['unevaluatedProperties', { type: 'object', neighbours: 'all' }],
  ['unevaluatedItems', { type: 'array', neighbours: 'all' }],
]);

const SCHEMA_MAPS = new Set([
  'properties',
  'patternProperties',
  'dependentSchemas',
  'dependencies',
  'dependentRequired',
]);
const DATA = new Set(['const', 'enum']);
const NEIGHBOURS = new Set(['then', 'else', 'minContains', 'maxContains']);

/** A whole schema, within which its references are resolved. */
export class SchemaDocument {
  readonly #root: unknown;
  readonly #name: string;
  readonly #isDraft7: boolean;
  /** An inner `$id` changes what the references below it mean. */
  readonly #hasInnerIds: boolean;
  readonly #nodes = new Map<unknown, SchemaNode>([[false, NOTHING]]);

  /** `name` tells this document from the one that it is compared with. */
  constructor(root: unknown, name: string) {
    this.#root = root;
    this.#name = name;
    this.#isDraft7 = /draft-0[467]/.test(canonicalJson(member(root, '$schema')));
    this.#hasInnerIds = isObject(root) && /"\$id":"/.test(JSON.stringify({ ...root, $id: undefined }));
  }

  /** The graph. Nodes are filled in one by one, since a chain of references may be longer than the stack. */
  read(): SchemaNode {
    const root = this.#nodeFor(this.#root);
    for (const [schema, node] of this.#nodes) if (isObject(schema)) this.#fill(node, schema);
    return root;
  }

  /** A text that two schemas share only if they accept the same values. It covers all that they refer to. */
  signature(schema: unknown = this.#root): string {
    const targets = new Map<unknown, number>([[schema, 0]]);
    const textOf = (value: unknown): string => {
      // References are numbered as they are met, so branches are first put in an order of their own.
      if (Array.isArray(value))
        return `[${sorted(value.map((one) => [unordered(one), one]))
          .map(([, one]) => textOf(one))
          .sort()
          .join()}]`;
      if (!isObject(value)) return canonicalJson(value);
      const tests = Object.entries(this.#keywordsOf(value)).filter(
        ([name]) => FORMS.has(name) || OPAQUE.has(name) || NEIGHBOURS.has(name),
      );
      return `{${sorted(tests)
        .map(([name, argument]) => `${name}:${argumentText(name, argument)}`)
        .join()}}`;
    };
    const argumentText = (name: string, argument: unknown): string => {
      if (name === 'enum' && Array.isArray(argument)) return `[${argument.map(canonicalJson).sort().join()}]`;
      if (DATA.has(name)) return canonicalJson(argument);
      if (name === 'prefixItems' && Array.isArray(argument)) return `[${argument.map(textOf).join()}]`;
      if (SCHEMA_MAPS.has(name) && isObject(argument))
        return `{${sorted(Object.entries(argument))
          .map(([key, inner]) => canonicalJson(key) + textOf(inner))
          .join()}}`;
      if (!/^\$.*ref$/i.test(name)) return textOf(argument);
      const target = name === '$ref' ? this.#resolve(argument) : undefined;
      // A reference that is not followed may lead anywhere in this document, unless it plainly names another.
      if (target === undefined) return canonicalJson([argument, this.#isForeign(argument) || this.#name]);
      if (!targets.has(target)) targets.set(target, targets.size);
      return `#${targets.get(target)}`;
    };
    // The iteration also reaches the targets that are found on the way.
    return Array.from(targets.keys(), textOf).join();
  }

  #nodeFor(schema: unknown): SchemaNode {
    const node = this.#nodes.get(schema) ?? { assertions: {} };
    this.#nodes.set(schema, node);
    return node;
  }

  #fill(node: SchemaNode, schema: JsonObject): void {
    const keywords = this.#keywordsOf(schema);
    const nodesFor = (schemas: unknown) => (schemas as unknown[]).map((one) => this.#nodeFor(one));
    node.annotations = pick(schema, ANNOTATIONS);
    for (const [name, argument] of Object.entries(keywords)) {
      const target = name === '$ref' ? this.#resolve(argument) : undefined;
      if (target !== undefined) (node.all ??= []).push(this.#nodeFor(target));
      else if (!FORMS.get(name)?.(argument)) {
        if (FORMS.has(name) || OPAQUE.has(name)) (node.opaque ??= []).push(this.#opaque(name, schema));
      } else if (name === 'allOf') node.all = [...(node.all ?? []), ...nodesFor(argument)];
      else if (name === 'anyOf' || name === 'oneOf') {
        let text: string | undefined;
        const signature = name === 'oneOf' ? () => (text ??= this.signature({ oneOf: argument })) : undefined;
        (node.unions ??= []).push({ branches: nodesFor(argument), signature });
      } else if (name === 'prefixItems') node.prefixItems = nodesFor(argument);
      else if (name === 'properties')
        node.properties = new Map(
          Object.entries(argument as JsonObject).map(([key, one]) => [key, this.#nodeFor(one)]),
        );
      else if (name === 'items' || name === 'propertyNames') node[name] = this.#nodeFor(argument);
      else if (name !== 'additionalProperties') node.assertions[name] = argument;
      else if (!keywords.patternProperties) node[name] = this.#nodeFor(argument);
    }
  }

  #opaque(keyword: string, schema: JsonObject): NonNullable<SchemaNode['opaque']>[number] {
    const { type, neighbours = [] } = OPAQUE.get(keyword) ?? {};
    const part = neighbours === 'all' ? schema : pick(schema, [keyword, ...neighbours]);
    // Which properties are additional also depends on the names of the others.
    const names =
      keyword === 'patternProperties' && 'additionalProperties' in part ? Object.keys(schema.properties ?? {}) : [];
    return { keyword, type, signature: this.signature(part) + canonicalJson(names.sort()) };
  }

  /** The keywords that count in this dialect, as 2020-12 spells them. */
  #keywordsOf(schema: JsonObject): JsonObject {
    if (this.#isDraft7 && '$ref' in schema) return { $ref: schema.$ref };
    const unknown = this.#isDraft7 ? DRAFT_7 : DRAFT_2020;
    const keywords = Object.fromEntries(Object.entries(schema).filter(([name]) => !unknown.includes(name)));
    if (Array.isArray(schema.items))
      Object.assign(keywords, { prefixItems: schema.items, items: schema.additionalItems ?? true });
    // Zod writes these on every integer. JSON does not carry larger ones reliably, so no caller is affected.
    if (schema.type === 'integer' && schema.minimum === Number.MIN_SAFE_INTEGER) delete keywords.minimum;
    if (schema.type === 'integer' && schema.maximum === Number.MAX_SAFE_INTEGER) delete keywords.maximum;
    return keywords;
  }

  #isForeign(reference: unknown): boolean {
    const hasIds = this.#hasInnerIds || member(this.#root, '$id') !== undefined;
    return typeof reference === 'string' && /^[^#]/.test(reference) && !hasIds;
  }

  /** The schema that a JSON Pointer into this document names. Nothing else is followed. */
  #resolve(reference: unknown): unknown {
    if (typeof reference !== 'string' || !/^#(\/|$)/.test(reference) || this.#hasInnerIds) return undefined;
    try {
      const keys = decodeURIComponent(reference).split('/').slice(1);
      const target = keys.reduce((at, key) => member(at, key.replaceAll('~1', '/').replaceAll('~0', '~')), this.#root);
      return isSchema(target) ? target : undefined;
    } catch {
      return undefined;
    }
  }
}

const pick = (object: JsonObject, names: readonly string[]): JsonObject =>
  Object.fromEntries(names.filter((name) => name in object).map((name) => [name, object[name]]));

const sorted = (entries: [string, unknown][]) => entries.sort(([one], [other]) => (one < other ? -1 : 1));
