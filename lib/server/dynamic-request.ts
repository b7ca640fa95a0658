// Serving one request from the features computed for it: see dynamic.ts. A result that may differ between callers has
// the `cacheScope` "private", so that no shared cache hands it to another.
// https://modelcontextprotocol.io/specification/2026-07-28/server/utilities/caching
import { isObject } from '../jsonrpc/messages.ts';
import { isCacheable } from '../protocol/revisions.ts';
import type { Change, Tool } from '../protocol/types.ts';
import type { ConnectionContext, ServerCall, ServerContext } from './call.ts';
import { after } from './maybe-promise.ts';
import { PagedList } from './paged-list.ts';
import { definitionOf, type ToolFeature } from './prepared-tool.ts';
import { isInterim } from './result.ts';
import type { Feature, MethodHandler } from './server.ts';

/** `tools`, `resources` or `prompts`. */
export type ListName = NonNullable<Change['list']>;

/** The value of `dynamic()` and of `visibleTo()`. */
export interface DynamicFeature extends Feature {
  /** The features that it shows or hides, where those are known in advance. */
  readonly guarded: readonly Feature[];
  compute(call: ServerCall, list: ListName): Promise<readonly Feature[]>;
}

/** Whether a feature stands for others, which are computed. */
export const isDynamic = (feature: Feature): feature is DynamicFeature => feature.type === 'dynamic';

/** The list that each type of feature belongs to. */
export const LIST_OF_TYPE: Record<string, ListName | undefined> = {
  tool: 'tools',
  prompt: 'prompts',
  resource: 'resources',
  'resource template': 'resources',
};

/** Those of `features` that add to a list. */
export const addingTo = <F extends Feature>(list: ListName, features: readonly F[]): F[] =>
  features.filter(({ capabilityHandlers }) => capabilityHandlers.some((handlers) => handlers.list === list));

/** What `features` add to a list for one request, with each dynamic one replaced by what it gives. */
export async function computeFeatures(
  features: readonly Feature[],
  call: ServerCall,
  list: ListName,
): Promise<Feature[]> {
  const expand = async (feature: Feature) =>
    isDynamic(feature) ? computeFeatures(await feature.compute(call, list), call, list) : feature;
  return (await Promise.all(addingTo(list, features).map(expand))).flat();
}

/** Makes a method's handler see the features that are computed for its request. */
export const withComputedFeatures =
  (handler: MethodHandler): MethodHandler =>
  (call) => {
    const { server, method, params, connection } = call;
    const list = listNeededBy(call);
    const sources = list ? addingTo(list, server.features<Feature>('dynamic').values()) : [];
    if (!list || sources.length === 0) return handler(call);
    const serve = () =>
      after(handler(call), (result) =>
        isCacheable(method) && isObject(result) && !isInterim(result) ? { ...result, cacheScope: 'private' } : result,
      );
    if (namesFixedFeature(call)) return serve();

    return computeFeatures(sources, call, list).then((computed) => {
      if (call.cancelled) return {};
      Object.assign(call, { server: serverWith(computed, server) });
      const tool = method === 'tools/call' && call.server.features<ToolFeature>('tool').get(params.name as string);
      if (tool) toolChecks.get(connection)?.(definitionOf(tool));
      return serve();
    });
  };

const toolChecks = /* @__PURE__ */ new WeakMap<ConnectionContext, (tool: Tool) => void>();

/** Has `check` see a computed tool before it is called on this connection. It throws to refuse the call. */
export function checkComputedTool(connection: ConnectionContext, check: (tool: Tool) => void): void {
  toolChecks.set(connection, check);
}

const LIST_OF_METHOD: Record<string, ListName | undefined> = {
  'tools/list': 'tools',
  'tools/call': 'tools',
  'prompts/list': 'prompts',
  'prompts/get': 'prompts',
  'resources/list': 'resources',
  'resources/templates/list': 'resources',
  'resources/read': 'resources',
};

function listNeededBy({ method, params: { ref } }: ServerCall): ListName | undefined {
  if (method !== 'completion/complete') return LIST_OF_METHOD[method];
  return isObject(ref) && ref.type === 'ref/prompt' ? 'prompts' : 'resources';
}

/** A fixed feature wins over a computed one, so a request for one need not wait for those, nor fail with them. */
function namesFixedFeature({ method, params, server }: ServerCall): unknown {
  if (method === 'resources/read') return server.features('resource').get(params.uri as string);
  if (method === 'tools/call') return server.features('tool').get(params.name as string);
  return method === 'prompts/get' && server.features('prompt').get(params.name as string);
}

/** The server as one request sees it: the same in all but its `features`, which include the computed ones. */
function serverWith(computed: Feature[], server: ServerContext): ServerContext {
  const lists = new Map<string, PagedList<Feature>>();
  for (const feature of computed) {
    const { type, key } = feature;
    let list = lists.get(type);
    if (!list) {
      lists.set(type, (list = new PagedList()));
      for (const fixed of server.features<Feature>(type).values()) list.set(fixed.key as string, fixed);
    }
    if (key !== undefined && !list.get(key)) list.set(key, feature);
  }
  const features = (type: string) => lists.get(type) ?? server.features(type);
  return new Proxy(server, {
    get(_, name: keyof ServerContext) {
      const member = name === 'features' ? features : server[name];
      return typeof member === 'function' ? member.bind(server) : member;
    },
  });
}
