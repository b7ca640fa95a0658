// The two kinds of event stream that a client reads, and what it does when one breaks. Coming back is always a GET
// with `Last-Event-ID`, never the POST again, so nothing runs twice.
import type { Receiver } from '../../client/transport.ts';
import { LimitError } from '../../jsonrpc/errors.ts';
import type { Id } from '../../jsonrpc/messages.ts';
import { type Cursor, isEventStream, readEvents } from './events.ts';
import { pause, type Remote } from './remote.ts';

/** What reading a stream needs to know. */
export interface Source {
  remote: Remote;
  receiver: Receiver;
  signal: AbortSignal;
  /** The headers of the session. Without a handshake there are none, and no stream can be resumed. */
  headers?: Record<string, string>;
}

const RETRY_MS = 1000;
const MAX_RETRY_MS = 30_000;

/** The failures in a row after which a call is given up. */
const MAX_ATTEMPTS = 3;

/** Reads the stream of a request until it is answered. `onAnswered` is for a server that then leaves it open. */
export async function followCall(source: Source, first: Response, id: Id, method: string, onAnswered: () => void) {
  const { remote, receiver, signal } = source;
  const cursor: Cursor = {};
  const onMessage = () => receiver.awaits(id) || onAnswered();
  let response: Response | undefined = first;
  let cause: unknown;
  for (let failures = 0; ; failures = response ? 0 : failures + 1) {
    if (response) cause = await drain(source, response, cursor, onMessage);
    if (cause instanceof LimitError) throw cause;
    if (!receiver.awaits(id)) return;
    if (!source.headers || !cursor.lastEventId || failures >= MAX_ATTEMPTS) break;

    await pause(cursor.retryMs ?? RETRY_MS, signal);
    response = await get(source, cursor).catch((error: unknown) => void (cause = error));
    if (!response || (response.ok && isEventStream(response))) continue;
    cause = (await remote.refusal(response, 'the attempt to resume')).error;
    if (response.status < 500) break;
    response = undefined;
  }
  throw remote.broke(`broke off before answering ${method}, which may or may not have run`, cause);
}

/**
 * Keeps the stream open that carries what belongs to no request, and calls `onTried` after each attempt to open it.
 * Resolves to whether the session was lost.
 */
export async function keepListening(source: Source, onTried: () => void): Promise<boolean> {
  const { remote, receiver, signal } = source;
  const cursor: Cursor = {};
  let hasWorked = false;
  for (let failures = 0; !signal.aborted; failures++) {
    const response = await get(source, cursor).catch(() => undefined);
    onTried();
    if (response?.ok && isEventStream(response)) {
      if (hasWorked && !cursor.lastEventId) receiver.missed();
      hasWorked = true;
      failures = 0;
      const cause = await drain(source, response, cursor);
      if (cause instanceof LimitError) {
        // Resuming would only bring the same message again.
        cursor.lastEventId = undefined;
        receiver.report(cause);
      }
    } else if (response) {
      const { error } = await remote.refusal(response, 'the GET for its event stream');
      const mayPass = error.status >= 500 || error.status === 409 || error.status === 429;
      if (error.status === 404 && hasWorked) return true;
      if (!mayPass && !cursor.lastEventId) {
        // A server need not offer this stream at all.
        if (hasWorked) receiver.report(error);
        return false;
      }
      if (!mayPass) cursor.lastEventId = undefined;
    }
    const backoff = failures > 0 ? Math.min(250 * 2 ** failures, MAX_RETRY_MS) : 0;
    await pause(Math.max(cursor.retryMs ?? RETRY_MS, backoff), signal);
  }
  return false;
}

function get({ remote, headers, signal }: Source, { lastEventId }: Cursor): Promise<Response> {
  const resuming = lastEventId ? { 'last-event-id': lastEventId } : undefined;
  return remote.request({ method: 'GET', headers: { ...headers, ...resuming, accept: 'text/event-stream' }, signal });
}

/** Passes on a stream's messages, and resolves to whatever broke it. */
function drain({ receiver }: Source, response: Response, cursor: Cursor, onMessage?: () => void): Promise<unknown> {
  const onEvent = (data: string, type: string) => {
    if (type === 'message') receiver.receive(data);
    onMessage?.();
  };
  return readEvents(response, cursor, receiver.maxMessageBytes, onEvent).catch((error: unknown) => error);
}
