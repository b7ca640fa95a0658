// Subscriptions to resources. A client names a URI, with `resources/subscribe` after a handshake and otherwise among
// the `resourceSubscriptions` of `subscriptions/listen`, and is sent a ResourceUpdatedNotification when it changes.
// The resource need not exist yet, since its creation is a change too. So any text may be named, and the URIs are
// bounded twice: in number for each connection, and in memory for the whole server.
// https://modelcontextprotocol.io/specification/2026-07-28/server/resources#subscriptions
import { METHOD_NOT_FOUND, RpcError } from '../jsonrpc/errors.ts';
import type { JsonObject } from '../jsonrpc/messages.ts';
import type { ConnectionContext, ServerCall, ServerContext } from './call.ts';
import { LongKeyMap } from '../jsonrpc/long-key-map.ts';
import { expectParam } from './params.ts';
import { ensureSubscription, type ServerSubscription, subscriptionOf } from './subscriptions.ts';

/** A URI from a request, which is refused unless it is a string within `maxUriLength`. */
export function checkedUri(uri: unknown, { server }: ServerCall): string {
  const { maxUriLength = 65_536 } = server.options;
  expectParam(typeof uri === 'string', 'uri', 'a string');
  expectParam(uri.length <= maxUriLength, 'uri', `no longer than maxUriLength (${maxUriLength})`);
  return uri;
}

/** Answers a SubscribeRequest. */
export function subscribe(call: ServerCall): object {
  const uri = checkedUri(call.params.uri, call);
  const subscription = ensureSubscription(call.connection);
  if (!subscription) throw new RpcError(METHOD_NOT_FOUND, 'Method not found: resources/subscribe needs a session');
  // The `around` hook may have held the request until after the end, when nothing would give the URI's place back.
  if (!call.connection.ended) follow(subscription, uri, call.connection);
  return {};
}

/** Answers an UnsubscribeRequest. A URI that was never subscribed to is no error. */
export function unsubscribe(call: ServerCall): object {
  const uri = checkedUri(call.params.uri, call);
  if (subscriptionOf(call.connection)?.uris?.delete(uri)) countUri(uri, -1, call.connection);
  return {};
}

/** Serves the `resourceSubscriptions` of a SubscriptionsListenRequest, and returns them as granted. */
export function listenToResources(
  { resourceSubscriptions: uris }: JsonObject,
  subscription: ServerSubscription,
  call: ServerCall,
): JsonObject | undefined {
  if (uris === undefined) return undefined;
  expectParam(Array.isArray(uris), 'resourceSubscriptions', 'an array');
  expectCount(uris.length, call.server);
  for (const uri of uris) follow(subscription, checkedUri(uri, call), call.connection);
  return { resourceSubscriptions: uris };
}

function expectCount(count: number, { options: { maxSubscriptions = 10_000 } }: ServerContext): void {
  expectParam(count <= maxSubscriptions, 'subscriptions', `no more than maxSubscriptions (${maxSubscriptions})`);
}

/** What a URI takes besides its characters: the string's header and its entry in the map. */
const ENTRY_BYTES = 80;

/** What counts against the limits: for a connection its URIs, and for a server their bytes. */
const usedBy = /* @__PURE__ */ new WeakMap<ConnectionContext | ServerContext, number>();

/** Adds a URI to a subscription. It counts against the limits until it is deleted or the subscription stops. */
function follow(subscription: ServerSubscription, uri: string, connection: ConnectionContext): void {
  const uris = (subscription.uris ??= new LongKeyMap());
  if (uris.get(uri)) return;
  countUri(uri, 1, connection);
  uris.set(uri, true);
  subscription.onResourceChange ??= (changed) => {
    if (uris.get(changed)) subscription.notify('notifications/resources/updated', { uri: changed });
  };
  subscription.onStop ??= () => {
    for (const followed of uris.keys()) if (uris.delete(followed)) countUri(followed, -1, connection);
  };
}

/** Counts a URI in or out. One that does not fit is refused, and changes nothing. */
function countUri(uri: string, step: 1 | -1, connection: ConnectionContext): void {
  const { server } = connection;
  const { maxSubscriptionBytes: maxBytes = 33_554_432 } = server.options;
  const count = (usedBy.get(connection) ?? 0) + step;
  const bytes = (usedBy.get(server) ?? 0) + step * (uri.length + ENTRY_BYTES);
  expectCount(count, server);
  expectParam(bytes <= maxBytes, 'the subscribed URIs of all clients', `within maxSubscriptionBytes (${maxBytes})`);
  usedBy.set(connection, count).set(server, bytes);
}
