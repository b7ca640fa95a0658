// Reaching a client other than by a question in `interactive`. After a handshake a server may send a request or a
// notification at any time, within a call or between calls. From 2026-07-28 it sends no requests, and a notification
// always belongs to a request.
// https://modelcontextprotocol.io/specification/2025-11-25/client/roots#root-list-changes
import { encode, type JsonObject } from '../../jsonrpc/messages.ts';
import type { Signal } from '../../jsonrpc/platform.ts';
import { answerSchema, type Root } from '../../protocol/questions.ts';
import { validate } from '../../schema/compile.ts';
import type { Call, ConnectionContext, ConnectionIdentity, ServerCall } from '../call.ts';
import { refuseMistake } from '../mistakes.ts';
import { type Route, sendRequest } from './server-requests.ts';

/**
 * Sends a request, such as `ping`, to the client of a call or, outside one, of a connection. Only a handshake revision
 * allows that; to ask the user or the model on every revision, use `interactive`. `timeoutMs` defaults to a minute.
 * The request is withdrawn when its call is cancelled, or `signal` aborts.
 */
export function requestClient(
  to: Call | ConnectionIdentity,
  method: string,
  params?: JsonObject,
  { timeoutMs = 60_000, signal }: { timeoutMs?: number; signal?: Signal } = {},
): Promise<JsonObject> {
  const route = routeTo(to, 'requestClient()');
  if (signal?.aborted) return Promise.reject(signal.reason);
  let stopWatching = () => {};
  const onSent = (withdraw: () => void) => {
    if ('onCancel' in to) to.onCancel(withdraw);
    signal?.addEventListener('abort', withdraw);
    stopWatching = () => signal?.removeEventListener('abort', withdraw);
  };
  return sendRequest(route, { method, params }, timeoutMs, onSent).finally(() => stopWatching());
}

/** Asks a client for its roots, as `requestClient` would, and checks the answer. Rejects if it declared no `roots`. */
export async function listRoots(to: Call | ConnectionIdentity, options?: { timeoutMs?: number }): Promise<Root[]> {
  const { peer } = routeTo(to, 'listRoots()');
  if (peer && !peer.capabilities.roots) throw new Error('Cannot send roots/list: the client did not declare roots');
  const answer = await requestClient(to, 'roots/list', undefined, options);
  const issues = validate(answerSchema('roots/list'), answer);
  if (issues.length > 0) throw new Error(`Invalid answer to roots/list: ${issues.join('; ')}`);
  return answer.roots as Root[];
}

/**
 * Sends a notification that belongs to no call. Returns `false`, and sends nothing, if the connection has ended or has
 * no way to carry one: on 2026-07-28, and over HTTP with no session.
 */
export function notifyClient(connection: ConnectionIdentity, method: string, params?: JsonObject): boolean {
  const { peer, ended, environment } = routeTo(connection, 'notifyClient()').connection;
  if (!peer || ended || !environment.push) return false;
  environment.push(encode({ method, params }));
  return true;
}

function routeTo(to: Call | ConnectionIdentity, owner: string): Route {
  if ((to as ServerCall | undefined)?.reply) return to as ServerCall;
  const connection = to as ConnectionContext;
  if (!connection?.environment) {
    refuseMistake(owner, 'the first argument is neither a call nor a connection', 'call.connection');
  }
  const { push } = connection.environment;
  const reply = { send: (text: string) => push?.(text), answerOnly: !push };
  return { connection, peer: connection.peer, reply, finished: false };
}
