// Rules for the event stream with which a server may answer a POST. It carries messages about the request, and then
// its response.
// https://modelcontextprotocol.io/specification/2026-07-28/basic/transports/streamable-http#receiving-messages
import { META_SUBSCRIPTION } from '../../protocol/revisions.ts';
import { ALL, type Outcome, type Rule, STATELESS } from '../rule.ts';
import type { TranscriptEvent } from '../transcript.ts';
import { member } from '../values.ts';
import {
  hasData,
  type HttpView,
  isInStream,
  isResponse,
  on,
  owedIn,
  SENDING,
  SESSION_HEADER,
  SESSIONS_PAGE,
  STATELESS_PAGE,
  STREAMABLE,
  viewOf,
  WITH_SESSIONS,
} from './views/http.ts';

const RECEIVING = `${STATELESS_PAGE}#receiving-messages`;

/** The stream of a POST that held a request. That of `initialize` opens before any revision is agreed. */
const isInCall = (view: HttpView) =>
  isInStream(view) && view.sent.some(({ kind, method }) => kind === 'request' && method !== 'initialize');

/** Whether it ends here with an answer still owed. A session that is being deleted takes its streams with it. */
function endsEarly(view: HttpView): boolean {
  const { event, conversation } = view;
  if (!event.http?.closed || hasData(event) || owedIn(view).every(({ cancelled }) => cancelled)) return false;
  return conversation.deleted === undefined || conversation.deleted !== view.asked[SESSION_HEADER];
}

/** A check that knows whether an earlier event of the same stream had some field. */
function having(field: 'id' | 'retry', check: (view: HttpView, had: boolean) => Outcome) {
  const streams = new WeakSet<TranscriptEvent>();
  return {
    event: on(isInCall, (view) => {
      if (view.event.http?.sse?.[field] !== undefined) streams.add(view.request);
      return check(view, streams.has(view.request));
    }),
  };
}

export const httpStreamRules: Rule[] = [
  {
    id: 'http/stream-answers',
    level: 'SHOULD',
    revisions: WITH_SESSIONS,
    role: 'server',
    says: 'The stream of a request does not end before the answer, unless it can be resumed.',
    remedy: 'Keep the stream open until the answer is written, or give its events ids.',
    spec: SENDING,
    stateful: () =>
      having('id', (view, hadId) => {
        if (!endsEarly(view)) return view.event.http?.closed === true || undefined;
        // Before 2025-11-25 a server is not to do this, but a connection that merely broke looks the same.
        return hadId ? undefined : 'it ended with no answer and no event id';
      }),
  },
  {
    id: 'http/stream-retry',
    level: 'SHOULD',
    revisions: ['2025-11-25'],
    role: 'server',
    says: 'A server that closes a stream before the answer has sent a retry field.',
    remedy: 'Write a `retry:` line before closing the stream.',
    spec: SENDING,
    stateful: () => having('retry', (view, had) => (endsEarly(view) ? had || 'it sent none' : undefined)),
  },
  {
    id: 'http/stream-primed',
    level: 'SHOULD',
    revisions: ['2025-11-25'],
    role: 'server',
    says: 'The stream of a request opens with an event that has an id and no data.',
    remedy: 'Open the stream with an `id:` line and an empty `data:` line.',
    spec: SENDING,
    stateful() {
      const judged = new WeakSet<TranscriptEvent>();
      return {
        event: on(isInCall, ({ event, request }) => {
          const id = event.http?.sse?.id;
          if (judged.has(request) || !(id || hasData(event))) return undefined;
          judged.add(request);
          return !hasData(event) || 'it opens with a message';
        }),
      };
    },
  },
  {
    id: 'http/stream-ends',
    level: 'SHOULD',
    revisions: STREAMABLE,
    role: 'server',
    says: 'The stream of a request ends with its answer.',
    remedy: 'Close the stream once the answer is written.',
    spec: { ...SENDING, '2026-07-28': RECEIVING },
    event: on(isInCall, (view) => {
      if (owedIn(view).length > 0 || view.sent.some(({ kind }) => kind === 'invalid')) return undefined;
      // An id that is used twice at once hides which of the two is still owed.
      if (view.sent.some(({ id, event }) => view.conversation.find('client', id, event))) return undefined;
      return hasData(view.event) ? 'a message came after the answer' : view.event.http?.closed === true || undefined;
    }),
  },
  {
    id: 'http/stream-related',
    level: 'MUST',
    revisions: STATELESS,
    role: 'server',
    says: 'A notification on the stream of a request belongs to that request.',
    remedy: 'Write each notification to the stream of the request that caused it.',
    spec: RECEIVING,
    message({ kind, method, params, event }, conversation) {
      const own = viewOf(event, conversation)?.sent[0];
      const subscription = member(params._meta, META_SUBSCRIPTION);
      if (kind !== 'notification' || own?.kind !== 'request') return undefined;
      const found = { found: `${method} belongs to another request`, see: [own.event] };
      if (method === 'notifications/progress')
        return params.progressToken === member(own.params._meta, 'progressToken') || found;
      return subscription === undefined ? undefined : subscription === own.id || found;
    },
  },
  {
    id: 'http/stream-unbuffered',
    level: 'SHOULD',
    revisions: STATELESS,
    role: 'server',
    says: 'A stream has the header X-Accel-Buffering: no.',
    remedy: 'Add `X-Accel-Buffering: no` to each event stream.',
    spec: RECEIVING,
    event: on(isResponse, (view) =>
      // A proxy that obeys this header also takes it off.
      isInStream(view) && !view.given.via && !/nginx|openresty|cloudflare/i.test(view.given.server ?? '')
        ? view.given['x-accel-buffering']?.toLowerCase() === 'no' || 'it is missing'
        : undefined,
    ),
  },
  {
    id: 'http/event-type',
    level: 'ADVICE',
    revisions: ALL,
    role: 'server',
    says: 'A message is sent in an event of the type message, since clients pass over any other.',
    remedy: 'Write `event: message`, or no `event:` line.',
    spec: { '2024-11-05': `${SESSIONS_PAGE}#http-with-sse`, ...SENDING },
    message: ({ event: { http } }) =>
      http?.sse ? (http.sse.event || 'message') === 'message' || 'it has another type' : undefined,
  },
];
