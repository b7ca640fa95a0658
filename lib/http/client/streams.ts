// The two kinds of event stream that a client reads, and what it does when one breaks. Coming back is always a GET
// with `Last-Event-ID`, never the POST again, so nothing runs twice.
import { pause } from '../../client/signals.ts';
import type { Receiver } from '../../client/transport.ts';
import { LimitError, ProtocolError } from '../../jsonrpc/errors.ts';
import type { Id } from '../../jsonrpc/messages.ts';
import { bytesOf, toBase64 } from '../bytes.ts';
import { type Cursor, isEventStream, readEvents } from './events.ts';
import { isFinal, type Remote } from './remote.ts';

/** What reading a stream needs to know. */
export interface Source {
  remote: Remote;
  receiver: Receiver;
  signal: AbortSignal;
  /** The headers of the session. Without a handshake there are none, and no stream can be resumed. */
  headers?: Record<string, string>;
}

const RETRY_MS = 1000;
const MIN_RETRY_MS = 100;
const MAX_RETRY_MS = 30_000;

/** The failures in a row after which a call is given up. */
const MAX_ATTEMPTS = 3;

/** A POST was answered with the opening of an HTTP+SSE stream. */
export class OlderTransport extends ProtocolError {}

/** Reads the stream of a request until it is answered. `onAnswered` is for a server that then leaves it open. */
export async function followCall(source: Source, first: Response, id: Id, method: string, onAnswered: () => void) {
  const { remote, receiver, signal } = source;
  const cursor: Cursor = {};
  const onEvent = (type: string) => {
    // Some servers of HTTP+SSE open their stream whatever the method.
    if (type === 'endpoint') throw new OlderTransport(`${remote.url.origin} speaks HTTP+SSE`);
    if (!receiver.awaits(id)) onAnswered();
  };
  let response: Response | undefined = first;
  let cause: unknown;
  for (let failures = 0; ; failures = response ? 0 : failures + 1) {
    if (response) cause = await drain(source, response, cursor, onEvent);
    if (cause instanceof LimitError || cause instanceof OlderTransport) throw cause;
    if (!receiver.awaits(id)) return;
    if (!source.headers || !cursor.lastEventId || failures >= MAX_ATTEMPTS || (!response && isFinal(cause))) break;

    await pause(cursor.retryMs ?? RETRY_MS, signal, globalThis);
    if (!receiver.awaits(id)) return;
    response = await get(source, cursor).catch((error: unknown) => void (cause = error));
    if (!response || (response.ok && isEventStream(response))) continue;
    cause = (await remote.refusal(response, 'the attempt to resume')).error;
    if (!mayPass(response)) break;
    response = undefined;
  }
  throw remote.broke(`broke off before answering ${method}, which may or may not have run`, cause);
}

/**
 * Keeps the stream open that carries what belongs to no request, and calls `onTried` after each attempt to open it.
 * When `renew` succeeds, the signal aborts and the new session has a stream of its own.
 */
export async function keepListening(source: Source, onTried: () => void, renew?: () => Promise<void> | undefined) {
  const { remote, receiver, signal } = source;
  const cursor: Cursor = {};
  let hasWorked = false;
  for (let failures = 0; !signal.aborted; failures++) {
    const response = await get(source, cursor)
      .catch((error: unknown) => (isFinal(error) && !signal.aborted ? Promise.reject(error) : undefined))
      .finally(onTried);
    if (response?.ok && isEventStream(response)) {
      if (failures > 0 && !cursor.lastEventId) receiver.missed();
      hasWorked = true;
      const since = Date.now();
      const cause = await drain(source, response, cursor);
      // A stream that ends at once is a failure, unless the server asks to be polled.
      if (cursor.retryMs !== undefined || Date.now() - since > RETRY_MS) failures = 0;
      if (cause instanceof LimitError) {
        // Resuming would only bring the same message again.
        cursor.lastEventId = undefined;
        receiver.report(cause);
      }
    } else if (response) {
      const { error } = await remote.refusal(response, 'the GET for its event stream');
      if (error.status === 404 && hasWorked && renew) await renew()?.catch((cause: Error) => receiver.report(cause));
      else if (!mayPass(response)) {
        // A server need not offer this stream at all.
        if (!hasWorked) return;
        if (!cursor.lastEventId) throw error;
        cursor.lastEventId = undefined;
      }
    }
    const backoff = failures > 0 ? Math.min(250 * 2 ** failures, MAX_RETRY_MS) : MIN_RETRY_MS;
    await pause(Math.max(cursor.retryMs ?? RETRY_MS, backoff), signal, globalThis);
  }
}

/** With 409, a server has yet to notice that the last connection broke. */
const mayPass = ({ status }: Response): boolean =>
  (status >= 500 && status !== 501) || status === 409 || status === 429;

function get({ remote, headers, signal }: Source, { lastEventId }: Cursor): Promise<Response> {
  // The id goes back as UTF-8, and `fetch` takes a header as one character for each byte.
  const resuming = lastEventId ? { 'last-event-id': atob(toBase64(bytesOf(lastEventId))) } : undefined;
  return remote.request({ method: 'GET', headers: { ...headers, ...resuming, accept: 'text/event-stream' }, signal });
}

/** Passes on a stream's messages, and resolves to whatever broke it. */
function drain({ receiver }: Source, response: Response, cursor: Cursor, after?: (type: string) => void) {
  const onEvent = (data: string, type: string) => {
    if (type === 'message') receiver.receive(data);
    after?.(type);
  };
  return readEvents(response, cursor, receiver.maxMessageBytes, onEvent).catch((error: unknown) => error);
}
