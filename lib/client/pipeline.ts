// The steps that every request takes once a revision is agreed:
//   1. Refuse it if the server did not declare the capability that it needs.
//   2. Answer it from the cache, if a result is there and still good.
//   3. Send it, and again if the user first has to visit a URL.
//   4. Look at the `resultType`. A complete result is returned, and cached if the server allows that. Any other says
//      that there is more to do: questions to answer, or a task to follow.
// https://modelcontextprotocol.io/specification/2026-07-28/basic#result-responses
import { ProtocolError } from '../jsonrpc/errors.ts';
import type { JsonObject } from '../jsonrpc/messages.ts';
import { cacheKey, ResultCache } from './cache.ts';
import { CAPABILITY_FOR_METHOD, CapabilityError, type CapabilityPath, serverOffers } from './capabilities.ts';
import type { ClientConnection } from './connection.ts';
import { supplyInput } from './input-required.ts';
import { initialize, type Negotiated } from './negotiate.ts';
import type { SendOptions } from './options.ts';
import { BrokenOffError, isRepeatable } from './repeatable.ts';
import { taskChannel } from './task-channel.ts';
import { supportedVersionsIn } from './unsupported-version.ts';
import { requestAfterVisits } from './url-required.ts';

/** Takes requests from a method and its params to a final result. */
export class RequestPipeline {
  readonly connection: ClientConnection;
  readonly cache: ResultCache;
  #negotiated: Negotiated;

  constructor(connection: ClientConnection, negotiated: Negotiated) {
    this.connection = connection;
    this.#negotiated = negotiated;
    this.cache = new ResultCache(connection.transport.timers, connection.settings.options.maxCacheBytes);
    connection.incoming.onNotification((notification) => this.cache.invalidateFor(notification));
  }

  get negotiated(): Negotiated {
    return this.#negotiated;
  }

  /** Takes a request through the four steps, and resolves to its final result. */
  async request(method: string, params: JsonObject | undefined, options: SendOptions): Promise<JsonObject> {
    const { connection, cache } = this;
    const needed = CAPABILITY_FOR_METHOD.get(method);
    if (needed) this.requireCapability(needed, `send ${method}`);

    const key = cacheKey(method, params, options.meta);
    const { authorizationContext } = connection.transport;
    const context = key && authorizationContext ? await this.#authorizationContext(options) : '';
    // A call that is aborted, or made after closing, fails whatever is cached.
    const cached = key && !options.fresh && !connection.isClosed && !options.signal?.aborted && cache.get(key, context);
    if (cached) return cached;

    const read = key ? cache.beginRead(key) : undefined;
    const send = () =>
      connection.settings.options.awaitUrl
        ? requestAfterVisits(connection, method, params, options)
        : connection.request(method, params, options);
    let result: JsonObject;
    try {
      try {
        result = await send();
      } catch (error) {
        if (!this.#deservesSecondTry(method, error)) throw error;
        result = await send();
      }
      const later = read && authorizationContext ? await this.#authorizationContext(options).catch(() => {}) : context;
      // If the credentials changed while the request was in flight, nobody can say whose result this is.
      read?.answer(result, later === context ? context : undefined);
    } finally {
      read?.end();
    }
    return (result.resultType ?? 'complete') === 'complete' ? result : this.#finish(method, params, options, result);
  }

  /** Sends a request that no caller waits for, so that its failure can only go to `onError`. */
  async requestOrReport(method: string, params: JsonObject, options: SendOptions = {}): Promise<void> {
    await this.request(method, params, options).catch((error: unknown) => {
      if (!this.connection.isClosed) this.connection.faults.report(error);
    });
  }

  /** Throws unless the server declared what an action needs. */
  requireCapability(path: CapabilityPath, action: string): void {
    if (serverOffers(this.#negotiated.capabilities, this.connection.revision, path)) return;
    throw new CapabilityError(`cannot ${action}: the server did not declare the capability "${path.join('.')}"`);
  }

  /** Makes the handshake again, with a server that has forgotten it. */
  async renegotiate(): Promise<void> {
    this.#negotiated = await initialize(this.connection, this.connection.revision);
  }

  /** True for a harmless request that lost its answer, and for a revision that is refused yet listed as supported. */
  #deservesSecondTry(method: string, error: unknown): boolean {
    const { revision } = this.connection;
    if (error instanceof BrokenOffError) return !revision.handshake && isRepeatable(method);
    return supportedVersionsIn(error)?.includes(revision.name) ?? false;
  }

  /** Finding the credentials may mean reading a store of the user's, so it is a wait like any other. */
  #authorizationContext({ signal, timeoutMs }: SendOptions): Promise<string | undefined> {
    const { connection } = this;
    const read = async () => connection.transport.authorizationContext?.();
    return connection.waitFor(signal, read, { failure: 'the credentials were not read', timeoutMs });
  }

  /** Goes on from a result that is not complete. What comes of that is never cached. */
  async #finish(
    method: string,
    params: JsonObject | undefined,
    options: SendOptions,
    interim: JsonObject,
  ): Promise<JsonObject> {
    const result = await supplyInput(this.connection, { method, params, options }, interim);
    const { resultType = 'complete' } = result;
    if (resultType === 'complete') return result;
    const { tasks } = this.connection.settings.options;
    if (resultType === 'task' && method === 'tools/call' && tasks) {
      return options.detached
        ? result
        : tasks.follow(taskChannel(this.connection, this, options.callbacks), result, options);
    }
    throw new ProtocolError(`the answer to ${method} has the unknown resultType ${JSON.stringify(resultType)}`);
  }
}
