// Resources: data that a client reads by URI. `resources/list` (ListResourcesRequest) names those at a fixed URI,
// and `resources/templates/list` (ListResourceTemplatesRequest) the URI templates that each stand for many.
// `resources/read` (ReadResourceRequest) answers with text or Base64 (ReadResourceResult). A client may ask to be told
// when one changes: see resource-subscriptions.ts.
// https://modelcontextprotocol.io/specification/2026-07-28/server/resources
import { RpcError } from '../jsonrpc/errors.ts';
import { isObject, type JsonObject } from '../jsonrpc/messages.ts';
import type { MaybePromise } from '../jsonrpc/platform.ts';
import type {
  CacheHints,
  ReadResourceResult,
  Resource,
  ResourceBody,
  ResourceContents,
  ResourceTemplate,
} from '../protocol/types.ts';
import { parseTemplate, type TemplateValues, type UriTemplate } from '../protocol/uri-template.ts';
import type { Call, ServerCall, ServerContext, Handler } from './call.ts';
import { expectResourceContents } from './content.ts';
import { checkResource } from './definitions.ts';
import { type Completable, type Completers, completion } from './complete.ts';
import { after } from './maybe-promise.ts';
import { expectArgument } from './mistakes.ts';
import { isInterim } from './result.ts';
import { page } from './page.ts';
import { PagedList } from './paged-list.ts';
import { checkedUri, listenToResources, subscribe, unsubscribe } from './resource-subscriptions.ts';
import type { Feature, CapabilityHandlers } from './server.ts';

/** How a resource, or a template of resources, is described. */
export interface ResourceOptions extends Omit<Resource, 'uri'> {
  /** For how long clients may reuse what they read. Default: not at all. */
  cache?: CacheHints;
  /** For a template: the resources that match it which `resources/list` should show. */
  list?: (call: Call) => MaybePromise<Resource[]>;
  /** For a template: suggestions for its variables, by name. */
  complete?: Completers;
}

/** Contents whose `uri` and `mimeType` may be left to the resource's definition. */
export type PartialResourceContents = ResourceBody & Partial<Pick<ResourceContents, 'uri' | 'mimeType' | '_meta'>>;

/** What a resource's handler may return: text, contents, a whole result, or `undefined` for "not found". */
export type ResourceOutcome =
  | string
  | PartialResourceContents
  | PartialResourceContents[]
  | ReadResourceResult
  | undefined;

interface ResourceFeature extends Completable, Pick<ResourceOptions, 'cache' | 'list'> {
  definition: Omit<Resource, 'uri'>;
  key: string;
  template: UriTemplate;
  handler: Handler<never, unknown>;
}

const resources: CapabilityHandlers = {
  list: 'resources',
  capabilities: () => ({ resources: { listChanged: true, subscribe: true } }),
  methods: {
    'resources/list': listResources,
    'resources/templates/list': listResourceTemplates,
    'resources/read': readResource,
    'resources/subscribe': subscribe,
    'resources/unsubscribe': unsubscribe,
  },
  listen: listenToResources,
};

/** Declares the `resources` capability for a server that starts with none, and adds them later. */
export const noResources: Feature = { type: 'resource', capabilityHandlers: [resources] };

/**
 * Defines a resource or, if `uri` has variables such as `notes://{id}`, a template. The handler gets their values
 * decoded, so one may hold `/` or `..`: check it before you use it as a path.
 */
export function resource<const Uri extends string>(
  uri: Uri,
  options: ResourceOptions,
  handler: Handler<TemplateValues<Uri>, ResourceOutcome>,
): Feature {
  checkResource(uri, options, handler);
  const { cache, list, complete, ...definition } = options;
  const template = parseTemplate(uri);
  const type = template.names.length > 0 ? 'resource template' : 'resource';
  const capabilityHandlers = complete ? [resources, completion] : [resources];
  const feature: ResourceFeature = {
    type,
    key: uri,
    capabilityHandlers,
    definition,
    template,
    cache,
    list,
    complete,
    handler,
  };
  return feature;
}

const fixedResources = ({ server }: ServerCall) => server.features<ResourceFeature>('resource');
const resourceTemplates = ({ server }: ServerCall) => server.features<ResourceFeature>('resource template');

/** Answers a ListResourcesRequest with a page of a ListResourcesResult: the fixed resources, then what templates list. */
async function listResources(call: ServerCall): Promise<object> {
  const describe = ({ key, definition }: ResourceFeature): Resource => ({ uri: key, ...definition });
  const lists = await Promise.all(Array.from(resourceTemplates(call).values(), async ({ list }) => list?.(call) ?? []));
  if (lists.every((list) => list.length === 0)) return page(call, 'resources', fixedResources(call), describe);

  // What a template lists may differ from one request to the next, so it is asked for each page. Indexing the entries
  // costs far more than comparing their URIs, so the index serves again for as long as those are the same.
  const fixed = fixedResources(call).values();
  const listed = ([] as Resource[]).concat(...lists);
  let index = listingIndexes.get(call.server);
  if (index?.fixed !== fixed || !hasUris(listed, index.listedUris)) {
    const listedUris = listed.map((entry) => entry?.uri);
    const uris = [...fixed.map(({ key }) => key), ...listedUris];
    index = { fixed, listedUris, positions: new PagedList() };
    for (const [position, uri] of uris.entries()) index.positions.set(uri, position);
  }
  const entryAt = (position: number) =>
    position < fixed.length
      ? describe(fixed[position] as ResourceFeature)
      : toResource(listed[position - fixed.length]);
  const result = page(call, 'resources', index.positions, entryAt);
  if (result.nextCursor === undefined) listingIndexes.delete(call.server);
  else listingIndexes.set(call.server, index);
  return result;
}

/** Checks an entry of a template's `list`, since a strict client throws the whole page away for a malformed one. */
function toResource(entry: Partial<Resource> | undefined): Resource {
  const uri = entry?.uri as string;
  expectArgument('The "list" of a template', 'each "uri"', uri, 'string', '[{ uri, name }]');
  return { ...entry, uri, name: String(entry?.name ?? uri) };
}

/** Where each URI stands among the fixed resources, followed by what the templates listed. */
interface ListingIndex {
  fixed: readonly ResourceFeature[];
  listedUris: string[];
  positions: PagedList<number>;
}

/** The index of a server's latest listing, until its last page. */
const listingIndexes = /* @__PURE__ */ new WeakMap<ServerContext, ListingIndex>();

const hasUris = (entries: Resource[], uris: string[]): boolean =>
  entries.length === uris.length && entries.every((entry, position) => entry?.uri === uris[position]);

/** Answers a ListResourceTemplatesRequest with a page of a ListResourceTemplatesResult. */
function listResourceTemplates(call: ServerCall): object {
  const describe = ({ key, definition }: ResourceFeature): ResourceTemplate => ({ uriTemplate: key, ...definition });
  return page(call, 'resourceTemplates', resourceTemplates(call), describe);
}

/** Answers a ReadResourceRequest with a ReadResourceResult. */
function readResource(call: ServerCall): MaybePromise<object> {
  const uri = checkedUri(call.params.uri, call);
  const [{ definition, cache, handler }, values] = findResource(uri, call);
  return after(handler(values as never, call), (outcome) => {
    if (outcome === undefined) throw notFound(uri, call);
    if (isInterim(outcome)) return outcome;
    const result: JsonObject = isObject(outcome) && 'contents' in outcome ? outcome : { contents: outcome };
    const contents = [result.contents].flat().map((piece) => {
      const body = typeof piece === 'string' ? { text: piece } : piece;
      if (!isObject(body) || typeof (body.text ?? body.blob) !== 'string') {
        throw new TypeError(`The handler of ${uri} must return a string, { text }, or { blob } in base64`);
      }
      const filled = { uri, mimeType: definition.mimeType, ...body };
      filled.uri ??= uri;
      filled.mimeType ??= definition.mimeType;
      expectResourceContents(`The contents of ${uri}`, filled);
      return filled;
    });
    return { ...cache, ...result, contents };
  });
}

/**
 * The feature that serves a URI, and the values of its template's variables. A fixed URI wins over any template, and
 * an earlier template over a later one.
 */
function findResource(uri: string, call: ServerCall): [ResourceFeature, object] {
  const exact = fixedResources(call).get(uri);
  if (exact) return [exact, {}];
  for (const feature of resourceTemplates(call).values()) {
    const values = feature.template.match(uri);
    if (values) return [feature, values];
  }
  throw notFound(uri, call);
}

/** The error's code depends on the revision. */
const notFound = (uri: string, { peer }: ServerCall): RpcError =>
  new RpcError(peer.revision.resourceNotFound, `Resource not found: ${uri}`, { uri });
