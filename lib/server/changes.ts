// Telling clients what has changed. After a handshake the connection itself listens, to every list; with no
// handshake, each `subscriptions/listen` request does, to what it names. Both are a `Subscription`.
import { encode, isObject, type JsonObject } from '../jsonrpc/messages.ts';
import { META_SUBSCRIPTION } from '../protocol/revisions.ts';
import type { Change } from '../protocol/types.ts';
import type { Exchange } from './call.ts';
import type { Connection } from './connection.ts';
import { expectParam } from './fit.ts';
import type { Server } from './server.ts';

const LISTS = ['tools', 'prompts', 'resources'] as const;

export const MAX_SUBSCRIBED_URIS = 10_000;

export class Subscription {
  readonly uris = new Set<string>();
  readonly close: () => void;

  constructor(server: Server, lists: readonly string[], notify: (method: string, params?: JsonObject) => void) {
    const listener = ({ list, uri }: Change) => {
      if (list && lists.includes(list)) notify(`notifications/${list}/list_changed`);
      if (uri !== undefined && this.uris.has(uri)) notify('notifications/resources/updated', { uri });
    };
    server.listeners.add(listener);
    this.close = () => server.listeners.delete(listener);
  }

  /** The subscription of a handshake connection, begun on first use. */
  static of(connection: Connection): Subscription | undefined {
    const { server, peer, environment } = connection;
    const { push } = environment;
    if (!peer || !push) return undefined;
    const lists = LISTS.filter((list) => server.capabilities[list]);
    return (connection.subscription ??= new Subscription(server, lists, (method, params) =>
      push(encode({ method, params })),
    ));
  }
}

/** Stays unanswered until the client cancels it or the connection ends, and carries notifications meanwhile. */
export function listen(call: Exchange): Promise<object> {
  const { server, connection } = call;
  const wanted = call.params.notifications;
  expectParam(isObject(wanted), 'notifications', 'an object');
  const uris = wanted.resourceSubscriptions ?? [];
  expectParam(
    Array.isArray(uris) && uris.length <= MAX_SUBSCRIBED_URIS && uris.every((uri) => typeof uri === 'string'),
    'resourceSubscriptions',
    `at most ${MAX_SUBSCRIBED_URIS} strings`,
  );

  const lists = LISTS.filter((list) => wanted[`${list}ListChanged`] === true && server.capabilities[list]);
  const granted: JsonObject = Object.fromEntries(lists.map((list) => [`${list}ListChanged`, true]));
  const _meta = { [META_SUBSCRIPTION]: call.id };
  const subscription = new Subscription(server, lists, (method, params) => call.notify(method, { ...params, _meta }));
  if (server.capabilities.resources && uris.length > 0) {
    granted.resourceSubscriptions = uris;
    for (const uri of uris) subscription.uris.add(uri);
  }
  call.notify('notifications/subscriptions/acknowledged', { notifications: granted, _meta });

  return new Promise((resolve) => {
    const finish = () => {
      subscription.close();
      connection.onEnd?.delete(finish);
      resolve({ _meta });
    };
    (connection.onEnd ??= new Set()).add(finish);
    call.onCancel(finish);
  });
}
