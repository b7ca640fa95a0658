// A server offers features: tools, resources, prompts. Each type belongs to a capability, which the server declares
// (ServerCapabilities) so that a client knows which methods it may call. Here the first feature of a type brings the
// capability and its methods, so what is declared and what is served cannot differ. A server holds no connection: the
// same value can be served over stdio, over HTTP and in memory, all at once.
// https://modelcontextprotocol.io/specification/2026-07-28/server
import { INTERNAL_ERROR, RpcError } from '../jsonrpc/errors.ts';
import type { JsonObject } from '../jsonrpc/messages.ts';
import type { MaybePromise } from '../jsonrpc/platform.ts';
import { META_SERVER } from '../protocol/revisions.ts';
import type { CacheHints, Change, Implementation, LogLevel, ServerCapabilities } from '../protocol/types.ts';
import type { Call, ConnectionIdentity, ServerCall } from './call.ts';
import { checkedFeatures, checkServerOptions, refuseMistake } from './mistakes.ts';
import { discover, initialize } from './lifecycle.ts';
import type { ServerLimits } from './limits.ts';
import { PagedList } from './paged-list.ts';
import { type ChangeScreen, type FilterHandler, listen } from './subscriptions.ts';

/** Answers the requests for one method. */
export type MethodHandler = (call: ServerCall) => MaybePromise<object>;

/** The code behind one capability, shared by all its features. The first of them installs it, and it then stays. */
export interface CapabilityHandlers {
  /** The list that changes when such a feature comes or goes. */
  list?: Change['list'];
  methods: Record<string, MethodHandler>;
  /** What it adds to the capabilities declared so far. */
  capabilities: (declared: ServerCapabilities) => ServerCapabilities;
  /** Sees every request, of any method, before it is served, and throws to refuse it. */
  admit?: (call: ServerCall) => unknown;
  /** Serves `call.log`. */
  log?: (call: ServerCall, level: LogLevel, data: unknown, logger?: string) => void;
  listen?: FilterHandler;
  dynamic?: DynamicHooks;
}

/** How features that are computed for each request take part in serving: see dynamic.ts. */
export interface DynamicHooks {
  wrap(handler: MethodHandler): MethodHandler;
  screenChange: ChangeScreen;
}

/** A change, with the features that came or went if that is its cause. */
export type AnnouncedChange = Change & { features?: readonly Feature[] };

/** Something that a server offers: the value of `tool()`, `resource()`, `prompt()` and their like. */
export interface Feature {
  /** What it is, such as `tool`. */
  readonly type: string;
  /** Its name or URI, unique among features of its type. */
  readonly key?: string;
  /** @internal */
  readonly capabilityHandlers: readonly CapabilityHandlers[];
}

/** Who the server is, and how it behaves. */
export interface ServerOptions extends Implementation, ServerLimits {
  /** Tells the model how to use this server. */
  instructions?: string;
  /** The extensions that it supports, by identifier. */
  extensions?: Record<string, JsonObject>;
  /** The capabilities that it has outside any standard, by name. */
  experimental?: Record<string, JsonObject>;
  /** For how long clients may reuse its lists. Default: not at all. */
  cache?: CacheHints;
  /** Runs around each request. Throw an `RpcError` to refuse it, or return what `next()` gives. */
  around?: (call: Call, next: () => Promise<JsonObject>) => MaybePromise<JsonObject>;
  /** Sees what handlers throw, with its stack, and failures that no client can be told of. */
  onError?: (error: unknown) => void;
  /** Runs once for each connection or session, when it has ended and its calls are answered or cancelled. */
  onConnectionEnd?: (connection: ConnectionIdentity) => unknown;
  /** The entries in one page of a list. Default: 1,000. */
  pageSize?: number;
}

/** Makes a server that offers these features. Hand it to `serveStdio`, `serveText` or an HTTP adapter. */
export const createServer = (options: ServerOptions, features: readonly Feature[] = []): Server =>
  new Server(options, features);

/** The value of `createServer`. */
export class Server {
  /** @internal */ readonly options: ServerOptions;
  /** @internal */ readonly info: Implementation;
  /** @internal The `_meta` of each result, on a revision with no handshake. */ readonly resultMeta: JsonObject;
  /** @internal Set by the first feature that is computed for each request. */ declare dynamic?: DynamicHooks;
  /** @internal Set by `logging()`, to serve `call.log`. */ declare log?: CapabilityHandlers['log'];
  /** @internal */ capabilities: ServerCapabilities;
  /** @internal The requests that await their handlers, over all connections. */ inFlight = 0;
  /** @internal */ readonly changeListeners = new Set<(change: Change) => void>();
  private readonly featuresByType = new Map<string, PagedList<Feature>>();
  private readonly capabilityHandlers = new Set<CapabilityHandlers>();
  /** Every server has these, whatever its features. */
  private readonly methods: Record<string, MethodHandler | undefined> = Object.assign(Object.create(null), {
    initialize,
    'server/discover': discover,
    ping: () => ({}),
    'subscriptions/listen': (call: ServerCall) => listen(call, this.capabilityHandlers),
  });
  private inFlightBytes = 0;

  /** @internal */
  constructor(options: ServerOptions, features: readonly Feature[]) {
    checkServerOptions(options);
    const { name, version, title, description, icons, websiteUrl, extensions, experimental } = options;
    this.options = options;
    // The round trip drops what is undefined, which would slow the writing of every result.
    this.info = JSON.parse(JSON.stringify({ name, version, title, description, icons, websiteUrl }));
    this.resultMeta = { [META_SERVER]: this.info };
    this.capabilities = { extensions, experimental };
    this.register(checkedFeatures('createServer()', features));
  }

  /** Offers more features, and tells the clients that listen. If one is refused, none is added. */
  add(...features: Feature[]): void {
    this.register(checkedFeatures('add()', features));
    this.announce(features);
  }

  /** Withdraws features, and tells the clients that listen. Calls that have begun go on. */
  remove(...features: Feature[]): void {
    checkedFeatures('remove()', features);
    this.announce(features.filter(({ type, key = '' }) => this.features(type).delete(key)));
  }

  /** Tells the clients that listen that a resource, or a list, has changed. */
  changed(change: Change): void {
    if (typeof change?.uri !== 'string' && !['tools', 'prompts', 'resources'].includes(change?.list)) {
      refuseMistake('changed()', 'uri must be a string, or list be tools, prompts or resources', '{ uri } or { list }');
    }
    for (const listener of this.changeListeners) listener(change);
  }

  /** @internal Calls `listener` with each change. Returns a way to stop. */
  onChange(listener: (change: Change) => void): () => void {
    this.changeListeners.add(listener);
    return () => this.changeListeners.delete(listener);
  }

  /** @internal The features of one type, such as `tool`, by name or URI. */
  features<F>(type: string): PagedList<F> {
    let features = this.featuresByType.get(type);
    if (!features) this.featuresByType.set(type, (features = new PagedList()));
    return features as PagedList<F>;
  }

  /** @internal */
  handlerFor(method: string): MethodHandler | undefined {
    // A value of `method()` takes the place of the library's own method of that name, if there is one.
    const custom = this.featuresByType.get('method')?.get(method) as { serve?: MethodHandler } | undefined;
    const handler = custom?.serve ?? this.methods[method];
    return handler && (this.dynamic?.wrap(handler) ?? handler);
  }

  /** @internal Lets each capability refuse a request, by throwing. */
  admit(call: ServerCall): void {
    for (const { admit } of this.capabilityHandlers) admit?.(call);
  }

  /** @internal The refusal of more work, while what is in flight fills `maxInFlightBytes`. */
  inFlightRefusal(): RpcError | undefined {
    const { maxInFlightBytes = 268_435_456 } = this.options;
    if (this.inFlightBytes < maxInFlightBytes) return undefined;
    return new RpcError(INTERNAL_ERROR, `The running requests fill maxInFlightBytes (${maxInFlightBytes})`);
  }

  /** @internal Counts requests and their memory in or, if negative, out. */
  countInFlight(requests: number, bytes: number): void {
    this.inFlight += requests;
    this.inFlightBytes += bytes;
  }

  /** @internal Runs the user's code where a failure has nobody to be sent to, and must not stop the server. */
  guard(work: () => unknown): void {
    new Promise((resolve) => resolve(work())).catch((error: unknown) => this.report(error));
  }

  /** @internal Tells `onError`, and never throws. */
  report(error: unknown): void {
    new Promise((resolve) => resolve(this.options.onError?.(error))).catch(() => {
      // There is nowhere left to report to.
    });
  }

  /** @internal Adds all of the features or, if the name of one is taken, none. */
  private register(features: Feature[]): void {
    for (const [index, feature] of features.entries()) {
      const { type, key } = feature;
      if (key === undefined) continue;
      if (this.features(type).get(key)) {
        for (const added of features.slice(0, index)) {
          if (added.key !== undefined) this.features(added.type).delete(added.key);
        }
        throw new TypeError(`There is already a ${type} "${key}"`);
      }
      this.features(type).set(key, feature);
    }
    for (const feature of features) {
      for (const handlers of feature.capabilityHandlers) {
        Object.assign(this.methods, handlers.methods);
        this.capabilityHandlers.add(handlers);
        this.capabilities = { ...this.capabilities, ...handlers.capabilities(this.capabilities) };
        this.log ??= handlers.log;
        this.dynamic ??= handlers.dynamic;
      }
    }
  }

  /** @internal Tells the listeners of each list once, however many of its features came or went. */
  private announce(features: Feature[]): void {
    const lists = new Set(features.flatMap(({ capabilityHandlers }) => capabilityHandlers.map(({ list }) => list)));
    for (const list of lists) if (list) this.changed({ list, features } as AnnouncedChange);
  }
}
