// The two kinds of event stream that a client reads: that of a request, which ends with its answer, and the standalone
// one. In a session either may break, or be closed by the server on purpose. The client then waits as long as the
// server's `retry` says, and resumes with a GET that carries `Last-Event-ID`. It never sends the POST again, so nothing
// runs twice.
// https://modelcontextprotocol.io/specification/2025-11-25/basic/transports#resumability-and-redelivery
import { pause } from '../../client/signals.ts';
import type { Receiver } from '../../client/transport.ts';
import { now } from '../../jsonrpc/clock.ts';
import { LimitError, ProtocolError } from '../../jsonrpc/errors.ts';
import type { Id } from '../../jsonrpc/messages.ts';
import { bytesOf, toBase64 } from '../../web/bytes.ts';
import { type StreamPosition, isEventStream, readEvents } from './events.ts';
import { nativeSignal, type RequestSignal } from './post-signal.ts';
import { isFinal, type HttpRequester, type Refusal } from './requester.ts';
import type { HttpResponse } from './response.ts';

/** What reading a stream needs to know. */
export interface StreamContext {
  requester: HttpRequester;
  receiver: Receiver;
  signal: RequestSignal;
  /** The headers of the session. Without a handshake there are none, and no stream can be resumed. */
  headers?: Record<string, string>;
}

/** How long to wait before resuming, unless the server says. */
const DEFAULT_RETRY_MS = 1000;
const MIN_RETRY_MS = 100;
const MAX_RETRY_MS = 30_000;

/** A POST was answered with the opening of an HTTP+SSE stream. */
export class LegacySseError extends ProtocolError {}

/**
 * Reads the stream of a request, resuming it as needed, and throws if it ends for good with no answer. `onAnswered`
 * lets the caller stop a stream that the server leaves open after the answer.
 */
export async function readUntilAnswered(
  context: StreamContext,
  first: HttpResponse,
  id: Id,
  method: string,
  onAnswered: () => void,
) {
  const { requester, receiver, signal } = context;
  const position: StreamPosition = {};
  const onEvent = (type: string) => {
    // Some servers of HTTP+SSE open their stream whatever the method.
    if (type === 'endpoint') throw new LegacySseError(`${requester.url.origin} speaks HTTP+SSE`);
    if (!receiver.awaits(id)) onAnswered();
  };
  let response: HttpResponse | undefined = first;
  let cause: unknown;
  for (let failures = 0; ; failures = response ? 0 : failures + 1) {
    if (response) cause = await receiveEvents(context, response, position, onEvent);
    if (cause instanceof LimitError || cause instanceof LegacySseError) throw cause;
    if (!receiver.awaits(id)) return;
    const isResumable = context.headers !== undefined && position.lastEventId !== undefined;
    if (!isResumable || failures >= requester.maxResumeAttempts || (!response && isFinal(cause))) break;

    await pause(position.retryMs ?? DEFAULT_RETRY_MS, nativeSignal(signal), globalThis);
    if (!receiver.awaits(id)) return;
    response = await openStream(context, position).catch((error: unknown) => void (cause = error));
    if (!response || (response.ok && isEventStream(response))) continue;
    cause = (await requester.readRefusal(response, 'the attempt to resume')).error;
    if (!isTemporaryStatus(response)) break;
    response = undefined;
  }
  throw requester.brokenOffError(`before answering ${method}`, cause);
}

/**
 * Keeps the standalone stream open until the signal aborts, and calls `onTried` after each attempt to open it. A refusal
 * goes to `renewIfLost`. A renewal aborts the signal, since the new session has a stream of its own.
 */
export async function listenForMessages(
  context: StreamContext,
  onTried: () => void,
  renewIfLost: (refusal: Refusal) => Promise<boolean>,
) {
  const { requester, receiver, signal } = context;
  const position: StreamPosition = {};
  let hasWorked = false;
  for (let failures = 0; !signal.aborted; failures++) {
    const response = await openStream(context, position)
      .catch((error: unknown) => (isFinal(error) && !signal.aborted ? Promise.reject(error) : undefined))
      .finally(onTried);
    if (response?.ok && isEventStream(response)) {
      // With no id to resume from, whatever was sent while the stream was down is lost.
      if (failures > 0 && !position.lastEventId) receiver.missed();
      hasWorked = true;
      const since = now(globalThis);
      const cause = await receiveEvents(context, response, position);
      // A stream that ends at once is a failure, unless the server asks to be polled.
      if (position.retryMs !== undefined || now(globalThis) - since > DEFAULT_RETRY_MS) failures = 0;
      if (cause instanceof LimitError) {
        // Resuming would only bring the same message again.
        position.lastEventId = undefined;
        receiver.report(cause);
      }
    } else if (response) {
      const refusal = await requester.readRefusal(response, 'the GET for its event stream');
      const wasLost = hasWorked && (await renewIfLost(refusal));
      if (!wasLost && !isTemporaryStatus(response)) {
        // A server need not offer this stream at all.
        if (!hasWorked) return;
        if (!position.lastEventId) throw refusal.error;
        // It may only be unable to resume, so the next attempt asks for a new stream.
        position.lastEventId = undefined;
      }
    }
    const backoff = failures > 0 ? Math.min(250 * 2 ** failures, MAX_RETRY_MS) : MIN_RETRY_MS;
    await pause(Math.max(position.retryMs ?? DEFAULT_RETRY_MS, backoff), nativeSignal(signal), globalThis);
  }
}

/** Whether a later attempt may succeed. With 409, the server has yet to notice that the last connection broke. */
const isTemporaryStatus = ({ status }: HttpResponse): boolean =>
  (status >= 500 && status !== 501) || status === 409 || status === 429;

function openStream(
  { requester, headers, signal }: StreamContext,
  { lastEventId }: StreamPosition,
): Promise<HttpResponse> {
  // The id goes back as UTF-8, and `fetch` takes a header as one character for each byte.
  const resuming = lastEventId ? { 'last-event-id': atob(toBase64(bytesOf(lastEventId))) } : undefined;
  return requester.request({
    method: 'GET',
    headers: { ...headers, ...resuming, accept: 'text/event-stream' },
    signal,
  });
}

/** Passes on a stream's messages, and resolves to whatever broke it. */
function receiveEvents(
  { receiver }: StreamContext,
  response: HttpResponse,
  position: StreamPosition,
  after?: (type: string) => void,
) {
  const onEvent = (data: string, type: string) => {
    if (type === 'message') receiver.receive(data);
    after?.(type);
  };
  return readEvents(response, position, receiver.maxMessageBytes, onEvent).catch((error: unknown) => error);
}
