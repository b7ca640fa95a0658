// Rules for messages. Each is a JSON-RPC 2.0 request, response or notification. A request has an id, which MCP does not
// allow to be null, and gets one response with that id. A notification gets none.
// https://modelcontextprotocol.io/specification/2026-07-28/basic#messages
import { INVALID_REQUEST, METHOD_NOT_FOUND, PARSE_ERROR } from '../../jsonrpc/errors.ts';
import type { Conversation } from '../conversation.ts';
import { excerpt } from '../evidence.ts';
import { BoundedMap, idKey } from '../maps.ts';
import { ALL, HANDSHAKE, type Rule, since, STATELESS } from '../rule.ts';
import { namesItsRequest, otherSide, type SeenMessage } from '../seen.ts';
import { member, show } from '../values.ts';
import { NOT_UTF8 } from '../wire.ts';
import { hasOpening, isHuge, isLegalId, isNoise, isOwed, isTurnedAway } from './views/messages.ts';

export const JSON_RPC = 'https://www.jsonrpc.org/specification';
export const must = { level: 'MUST', revisions: ALL, role: 'both' } as const;
export const advice = { level: 'ADVICE', revisions: ALL, role: 'server' } as const;
const messagesPage = (heading: string) => ({
  '2024-11-05': `basic/messages#${heading}`,
  '2025-03-26': `basic#${heading}`,
});

export const jsonrpcRules: Rule[] = [
  {
    ...must,
    id: 'jsonrpc/envelope',
    says: 'A message has `"jsonrpc":"2.0"`, and a method with any params in an object, or else one result or one error.',
    remedy: 'Build every message in one place that adds `jsonrpc`, and leave out the members that it does not use.',
    spec: { '2024-11-05': 'basic/messages', '2025-03-26': 'basic#messages' },
    message(seen, conversation) {
      const { value, fault, meant, id, event, from } = seen;
      if (event.http ? from === 'server' && !isMessageBody(seen, conversation) : isNoise(seen)) return;
      if (meant === 'request' && !isLegalId(id)) return;
      if (member(value, 'params') === null) return 'params is null; leave it out instead';
      if (value === undefined) return 'not JSON';
      // An answer to a message with an illegal id can only repeat that id.
      if (fault && seen.request?.kind === 'invalid' && !isLegalId(id)) return;
      return fault ? fault.message.replace('Invalid message: ', '') : true;
    },
  },
  {
    ...must,
    id: 'jsonrpc/utf-8',
    revisions: since('2025-03-26'),
    says: 'A message is encoded in UTF-8.',
    remedy: 'Set the encoding of the output to UTF-8, whatever the locale, or escape all but ASCII in the JSON.',
    spec: 'basic/transports',
    message(seen) {
      const { lost, raw, message } = seen.event;
      if (isNoise(seen) || (seen.batch && seen.batch[0] !== seen.value)) return;
      const text = raw ?? show(message);
      if (lost === NOT_UTF8) {
        const at = text.indexOf('\ufffd');
        const around = excerpt(text, Math.max(0, at - 30), at + 10);
        return `it has ${NOT_UTF8}, shown as U+FFFD in ${JSON.stringify(around)}`;
      }
      // ASCII is the same in most encodings, and U+FFFD may hide a byte of which the recorder said nothing.
      return (/[\u0080-\uffff]/.test(text) && !text.includes('\ufffd')) || undefined;
    },
  },
  {
    ...must,
    id: 'jsonrpc/request-id',
    says: 'The id of a request is a string or an integer, and never null.',
    remedy: 'Number requests with a counter.',
    spec: messagesPage('requests'),
    message: ({ kind, meant, id }) =>
      (meant ?? kind) === 'request' ? isLegalId(id) || `the id is ${show(id)}` : undefined,
  },
  {
    ...must,
    id: 'jsonrpc/notification-id',
    says: 'A notification has no id.',
    remedy: 'Leave `id` out of a notification, rather than set it to null.',
    spec: messagesPage('notifications'),
    message: ({ method, id, event }) =>
      method?.startsWith('notifications/') && !event.madeUp ? id === undefined || `${method} has an id` : undefined,
  },
  {
    ...must,
    id: 'jsonrpc/id-fresh',
    revisions: HANDSHAKE,
    says: 'A side never uses a request id twice in one session.',
    remedy: 'Take ids from one counter that lasts as long as the session.',
    spec: messagesPage('requests'),
    stateful() {
      const used = new BoundedMap<string, number | undefined>();
      const askers = new Set<string>();
      return {
        message(seen, conversation) {
          if (seen.kind !== 'request') return;
          if (conversation.startsSession(seen)) used.clear();
          const key = seen.from + idKey(seen.id);
          // What HTTP turned away, for want of a token say, may be sent again as it was.
          const isUsed = used.has(key) && !isTurnedAway(used.get(key), conversation);
          used.set(key, seen.from === 'client' ? seen.event.http?.id : undefined);
          // A side's first request has no id to repeat.
          if (askers.size < askers.add(seen.from).size) return;
          return !isUsed || `the id ${show(seen.id)} was used before`;
        },
      };
    },
  },
  {
    ...must,
    id: 'jsonrpc/id-free',
    revisions: STATELESS,
    role: 'client',
    says: 'A request does not take the id of one that still awaits its answer.',
    remedy: 'Take ids from one counter for the connection.',
    spec: 'basic#requests',
    message({ kind, id, event }, conversation) {
      // Over HTTP, two requests need not have the same sender.
      if (kind !== 'request' || event.http) return;
      const open = conversation.find('client', id);
      return (
        open?.kind !== 'request' ||
        !!open.cancelled ||
        !!open.overdue || { found: `the id ${show(id)} is in use`, see: [open.event] }
      );
    },
  },
  {
    ...must,
    id: 'jsonrpc/response-id',
    says: 'A response has the id of a request, in value and type, and each request gets only one.',
    remedy: "Copy the request's `id` unconverted, and drop any second answer.",
    spec: messagesPage('responses'),
    stateful() {
      const owed = new BoundedMap<string, number>();
      return {
        message(seen, conversation) {
          const { kind, from, id, event } = seen;
          if (kind !== 'response' || (id ?? null) === null) return;
          const count = owed.get(from + idKey(id));
          if (namesItsRequest(seen) || count) return true;
          if (isTurnedAway(event.http?.id, conversation)) return;
          // A resumed stream may repeat an event.
          if (count === 0) return event.http?.sse?.id ? undefined : `a second response with the id ${show(id)}`;
          const twin = conversation.find(otherSide(from), typeof id === 'string' ? Number(id) : show(id), event);
          if (twin) return { found: `the id ${show(twin.id)} came back as ${show(id)}`, see: [twin.event] };
          // A recording that starts late may have missed the request.
          return hasOpening(conversation) ? `no request has the id ${show(id)}` : undefined;
        },
        note({ kind, meant, from, id }) {
          if (id === undefined) return;
          const isAnswer = (meant ?? kind) === 'response';
          const key = (isAnswer ? from : otherSide(from)) + idKey(id);
          owed.set(key, Math.max(0, (owed.get(key) ?? 0) + (isAnswer ? -1 : 1)));
        },
      };
    },
  },
  {
    ...advice,
    id: 'jsonrpc/huge-id',
    says: 'An integer id past 2^53, which JSON lets a reader refuse, comes back exactly or is refused, and is not rounded.',
    remedy: "Echo the id's digits, or refuse an id that is not a safe integer with -32600.",
    spec: `${JSON_RPC}#response_object`,
    message({ request, id, event }) {
      const digits = request && isHuge(id) && /"id"\s*:\s*(-?\d{16,})/.exec(request.event.raw ?? '')?.[1];
      if (!digits || request.batch) return;
      return (event.raw ?? show(id)).includes(digits) || `the id ${digits} came back rounded`;
    },
  },
  {
    ...must,
    id: 'jsonrpc/notification-unanswered',
    says: 'A notification gets no response, even if its method is unknown.',
    remedy: 'Test for a missing `id` before any reply is sent, an error included.',
    spec: `${JSON_RPC}#notification`,
    stateful() {
      const last: Record<string, SeenMessage | undefined> = {};
      return {
        message({ kind, meant, from, id, error, request, event }, conversation) {
          const notice = last[otherSide(from)];
          if (!notice || (meant ?? kind) !== 'response' || isTurnedAway(event.http?.id, conversation)) return;
          if ((id ?? null) !== null) return true;
          if (request && request.kind !== 'notification') return;
          // These two may be about anything that could not be read, such as a line that was too long.
          if (error?.code === PARSE_ERROR || error?.code === INVALID_REQUEST) return;
          const [open] = conversation.unanswered(otherSide(from));
          if (open && error && error.code !== METHOD_NOT_FOUND) return;
          return { found: 'a response with no id follows a notification', see: [notice.event] };
        },
        note(seen) {
          if (seen.kind === 'notification') last[seen.from] = seen;
          else if (seen.kind === 'invalid') last[seen.from] = undefined;
        },
      };
    },
  },
  {
    ...must,
    id: 'jsonrpc/answered',
    says: 'Every request gets a response.',
    remedy: 'Catch whatever a handler or its validation throws, and answer with an error.',
    spec: `${JSON_RPC}#response_object`,
    message: ({ request }) => (request?.kind === 'request' && !request.batch) || undefined,
    silence: (asked, conversation) =>
      !asked.batch && isOwed(asked, conversation) ? `no answer to ${asked.method}` : undefined,
    event({ from, end }, conversation) {
      // A server may shut down, or be shut down, as a request is on its way. A failure is neither.
      if (from !== 'server' || !/^[^;]*(status [1-9]|SIG(SEGV|ABRT))/.test(end ?? '') || conversation.ended.client)
        return;
      const lost = [...conversation.unanswered('client')].find(
        (one) => !one.batch && !one.overdue && isOwed(one, conversation),
      );
      return lost && { found: `${end} with no answer to ${lost.method}`, see: [lost.event] };
    },
  },
];

/** The body of a refusal, and an event of another type, may hold anything. */
const isMessageBody = ({ event: { http } }: SeenMessage, { exchanges }: Conversation): boolean =>
  !!http &&
  (http.status ?? exchanges.get(http.id)?.response?.http?.status ?? 200) === 200 &&
  (http.sse?.event || 'message') === 'message';
