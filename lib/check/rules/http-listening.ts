// Rules for the stream that a client may open with GET, before 2026-07-28, to hear what belongs to none of its requests.
// https://modelcontextprotocol.io/specification/2025-11-25/basic/transports#listening-for-messages-from-the-server
import type { Rule } from '../rule.ts';
import {
  acceptNames,
  contentTypeOf,
  followsHandshake,
  type HttpView,
  isHttpRequest,
  isInStream,
  isResponse,
  LAST_ID,
  on,
  SESSION_HEADER,
  sessionOf,
  SESSIONS_PAGE,
  STREAM,
  VERSION_HEADER,
  viewOf,
  WITH_SESSIONS,
} from './views/http.ts';

const LISTENING = `${SESSIONS_PAGE}#listening-for-messages-from-the-server`;

export const httpListeningRules: Rule[] = [
  {
    id: 'http/get-accept',
    level: 'MUST',
    revisions: WITH_SESSIONS,
    role: 'client',
    says: 'The Accept header of a GET lists text/event-stream.',
    remedy: 'Send `Accept: text/event-stream` with the GET.',
    spec: LISTENING,
    event: on(isHttpRequest, ({ method, asked }) =>
      method === 'GET' ? acceptNames(asked, STREAM) || `Accept is ${asked.accept ?? 'missing'}` : undefined,
    ),
  },
  {
    id: 'http/get-stream',
    level: 'MUST',
    revisions: WITH_SESSIONS,
    role: 'server',
    says: 'A GET gets an event stream, or else 405.',
    remedy: 'Give 405 to a GET if the server offers no stream.',
    spec: LISTENING,
    stateful() {
      let denied: HttpView | undefined;
      return {
        event: on(isResponse, (view) => {
          const { method, asked, given, status, conversation } = view;
          const isInOrder =
            asked[SESSION_HEADER] === sessionOf(view) && asked[VERSION_HEADER] === conversation.agreed?.name;
          if (
            method === 'POST' &&
            status === 200 &&
            denied &&
            denied.asked[SESSION_HEADER] === asked[SESSION_HEADER] &&
            view.request.line > denied.event.line
          ) {
            const see = [denied.request, denied.event];
            denied = undefined;
            return { found: 'a GET got 404, yet its session goes on', see };
          }
          if (method !== 'GET' || !followsHandshake(view) || !acceptNames(asked, STREAM) || asked[LAST_ID])
            return undefined;
          if (status === 405 || (status === 200 && contentTypeOf(given) === STREAM)) return true;
          // With credentials, which a transcript hides, the session may be another user's.
          if (isInOrder && status === 404 && asked[SESSION_HEADER] && !asked.authorization) denied = view;
          // The session may have ended, or the server may not yet have seen the last stream close.
          if (!isInOrder || status === 409 || (asked[SESSION_HEADER] && (status === 404 || conversation.deleted)))
            return undefined;
          return `got ${status} with the type ${contentTypeOf(given) ?? 'missing'}`;
        }),
      };
    },
  },
  {
    id: 'http/get-no-answer',
    level: 'MUST',
    revisions: WITH_SESSIONS,
    role: 'server',
    says: 'The stream of a GET carries no response, unless it resumes that of a request.',
    remedy: 'Write each answer to the response of its own POST.',
    spec: LISTENING,
    message({ kind, event }, conversation) {
      const view = viewOf(event, conversation);
      if (view?.method !== 'GET' || !isInStream(view) || view.asked[LAST_ID]) return undefined;
      return kind !== 'response' || { found: 'it carries a response', see: [view.request] };
    },
  },
  {
    id: 'http/one-stream',
    level: 'MUST',
    revisions: WITH_SESSIONS,
    role: 'server',
    says: 'A message is sent on one stream only.',
    remedy: 'Choose one stream for each message, rather than write to all.',
    spec: `${SESSIONS_PAGE}#multiple-connections`,
    // Two notifications may be alike, so only a request can be known for the same one.
    message({ kind, id, value, event }, conversation) {
      const view = viewOf(event, conversation);
      if (kind !== 'request' || !view || !isInStream(view) || view.asked[LAST_ID]) return undefined;
      const twin = conversation.find('server', id);
      const other = twin && viewOf(twin.event, conversation);
      const isElsewhere =
        other && other.request !== view.request && other.asked[SESSION_HEADER] === view.asked[SESSION_HEADER];
      if (!twin || !isElsewhere || JSON.stringify(twin.value) !== JSON.stringify(value)) return true;
      return { found: 'the same request came on two streams', see: [twin.event] };
    },
  },
];
