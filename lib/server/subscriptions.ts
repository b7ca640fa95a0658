// Subscriptions: telling clients that a list or a resource has changed. With no handshake, a client sends
// `subscriptions/listen` (SubscriptionsListenRequest) with a filter of what it wants (SubscriptionFilter). The server
// acknowledges the part that it grants, leaves the request unanswered, and sends notifications tagged with its id.
// After a handshake the connection itself is subscribed: to every list, and to what `resources/subscribe` names.
// https://modelcontextprotocol.io/specification/2026-07-28/basic/patterns/subscriptions
import type { LongKeyMap } from '../jsonrpc/long-key-map.ts';
import { encode, isObject, type JsonObject } from '../jsonrpc/messages.ts';
import { META_SUBSCRIPTION } from '../protocol/revisions.ts';
import type { Change } from '../protocol/types.ts';
import type { Call, ConnectionContext, ServerCall, ServerContext } from './call.ts';
import { expectParam } from './params.ts';

/** One listener: how it is reached, and the lists that it wants to hear of. */
export interface ServerSubscription {
  readonly lists: readonly Change['list'][];
  readonly notify: Call['notify'];
  /** Its `subscriptions/listen` request. After a handshake there is none. */
  readonly call?: ServerCall;
  /** The resources that it follows, which the capability that offers them keeps. */
  uris?: LongKeyMap<string, true>;
  /** Set by the same, to hear of a change to any resource. */
  onResourceChange?: (uri: string) => void;
  /** Set by the same, to let go of them. */
  onStop?: () => void;
}

/** Reads one capability's members of a SubscriptionFilter into the subscription, and returns those that it grants. */
export type FilterHandler = (
  filter: JsonObject,
  subscription: ServerSubscription,
  call: ServerCall,
) => JsonObject | undefined;

/** Calls `deliver`, now or later, if a listener may know of a change. */
export type ChangeScreen = (
  change: Change,
  subscription: ServerSubscription,
  connection: ConnectionContext,
  deliver: () => void,
) => void;

/** Serves `subscriptions/listen`. It stays unanswered until the client cancels it or the connection ends. */
export function listen(call: ServerCall, capabilityHandlers: Iterable<{ listen?: FilterHandler }>): Promise<object> {
  const filter = call.params.notifications;
  expectParam(isObject(filter), 'notifications', 'an object');

  const _meta = { [META_SUBSCRIPTION]: call.id };
  const lists = offeredLists(call.connection).filter((list) => filter[`${list}ListChanged`] === true);
  const subscription: ServerSubscription = {
    lists,
    call,
    notify: (method, params) => call.notify(method, { ...params, _meta }),
  };
  const granted: JsonObject = Object.fromEntries(lists.map((list) => [`${list}ListChanged`, true]));
  try {
    for (const handlers of capabilityHandlers) Object.assign(granted, handlers.listen?.(filter, subscription, call));
  } catch (error) {
    subscription.onStop?.();
    throw error;
  }
  // The SubscriptionsAcknowledgedNotification must come before any other.
  call.notify('notifications/subscriptions/acknowledged', { notifications: granted, _meta });

  return new Promise((resolve) => {
    const stop = startDelivery(subscription, call.connection, () => resolve({ _meta }));
    call.onCancel(stop);
  });
}

const byConnection = /* @__PURE__ */ new WeakMap<ConnectionContext, ServerSubscription>();

/** The subscription of a handshake connection, if it has begun. */
export const subscriptionOf = (connection: ConnectionContext): ServerSubscription | undefined =>
  byConnection.get(connection);

/** The same, begun now if need be. There is none if the transport cannot reach the client between requests. */
export function ensureSubscription(connection: ConnectionContext): ServerSubscription | undefined {
  const { push } = connection.environment;
  if (connection.peer && push && !byConnection.has(connection)) {
    const subscription: ServerSubscription = {
      lists: offeredLists(connection),
      notify: (method, params) => push(encode({ method, params })),
    };
    byConnection.set(connection, subscription);
    startDelivery(subscription, connection);
  }
  return subscriptionOf(connection);
}

/** The lists that the server has a capability for, in the order in which it gained them. */
const offeredLists = ({ server }: ConnectionContext) =>
  Object.keys(server.capabilities).filter((name) => name === 'tools' || name === 'prompts' || name === 'resources');

/** Passes the server's changes to a subscription until the connection ends. Returns a way to stop sooner. */
function startDelivery(
  subscription: ServerSubscription,
  connection: ConnectionContext,
  onStop?: () => void,
): () => void {
  const server: ServerContext & { dynamic?: { screenChange: ChangeScreen } } = connection.server;
  const removeChangeListener = server.onChange((change) => {
    const { list, uri } = change;
    const deliver = () => {
      // A ToolListChangedNotification, PromptListChangedNotification or ResourceListChangedNotification.
      if (subscription.lists.includes(list)) subscription.notify(`notifications/${list}/list_changed`);
      if (uri !== undefined) subscription.onResourceChange?.(uri);
    };
    try {
      if (server.dynamic) server.dynamic.screenChange(change, subscription, connection, deliver);
      else deliver();
    } catch (error) {
      // One client whose transport fails must not keep a change from the others.
      server.report(error);
    }
  });
  const removeEndListener = connection.onEnd(stop);
  function stop(): void {
    removeChangeListener();
    removeEndListener();
    subscription.onStop?.();
    onStop?.();
  }
  // The `around` hook may have held the request until after the end.
  if (connection.ended) stop();
  return stop;
}
