// JSON-RPC 2.0, and what MCP narrows in it: what a message is, its ids, and what must be answered.
// JSON-RPC demands an answer to bad input, and a code that names the error, but does not forbid serving such input.
import { INVALID_PARAMS, INVALID_REQUEST, METHOD_NOT_FOUND, PARSE_ERROR } from '../../jsonrpc/errors.ts';
import { type Asked, type Conversation, otherSide, type Seen } from '../conversation.ts';
import { Recent } from '../maps.ts';
import { ALL, HANDSHAKE, type Outcome, type Rule, STATELESS } from '../rule.ts';
import { member } from '../values.ts';

const JSON_RPC = 'https://www.jsonrpc.org/specification';
const must = { level: 'MUST', revisions: ALL, role: 'both' } as const;
const advice = { level: 'ADVICE', revisions: ALL, role: 'server' } as const;
const page = (heading: string) => ({ '2024-11-05': `basic/messages#${heading}`, '2025-03-26': `basic#${heading}` });

export const jsonrpcRules: Rule[] = [
  {
    ...must,
    id: 'jsonrpc/envelope',
    says: 'A message has `"jsonrpc":"2.0"`, and a method with any params in an object, or else one result or one error.',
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
    id: 'jsonrpc/request-id',
    says: 'The id of a request is a string or an integer, and never null.',
    spec: page('requests'),
    message: ({ kind, meant, id }) =>
      (meant ?? kind) === 'request' ? isLegalId(id) || `the id is ${show(id)}` : undefined,
  },
  {
    ...must,
    id: 'jsonrpc/notification-id',
    says: 'A notification has no id.',
    spec: page('notifications'),
    message: ({ method, id, event }) =>
      method?.startsWith('notifications/') && !event.madeUp ? id === undefined || `${method} has an id` : undefined,
  },
  {
    ...must,
    id: 'jsonrpc/id-fresh',
    revisions: HANDSHAKE,
    says: 'A side never uses a request id twice in one session.',
    spec: page('requests'),
    stateful() {
      const used = new Recent<string, number | undefined>();
      return {
        message(seen, conversation) {
          if (seen.kind !== 'request') return;
          if (conversation.startsSession(seen)) used.clear();
          const key = seen.from + show(seen.id);
          // What HTTP turned away, for want of a token say, may be sent again as it was.
          const isUsed = used.has(key) && !isTurnedAway(used.get(key), conversation);
          used.set(key, seen.from === 'client' ? seen.event.http?.id : undefined);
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
    spec: page('responses'),
    stateful() {
      const owed = new Recent<string, number>();
      return {
        message({ kind, from, id, request, event }, conversation) {
          if (kind !== 'response' || (id ?? null) === null) return;
          const count = owed.get(from + show(id));
          if (request || count) return true;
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
          const key = (isAnswer ? from : otherSide(from)) + show(id);
          owed.set(key, Math.max(0, (owed.get(key) ?? 0) + (isAnswer ? -1 : 1)));
        },
      };
    },
  },
  {
    ...advice,
    id: 'jsonrpc/huge-id',
    says: 'An integer id past 2^53, which JSON lets a reader refuse, comes back exactly or is refused, and is not rounded.',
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
    spec: `${JSON_RPC}#notification`,
    stateful() {
      const last: Record<string, Seen | undefined> = {};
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
  {
    ...must,
    id: 'jsonrpc/batch-answered',
    revisions: ['2025-03-26'],
    says: 'A batch is accepted, and each request in it gets a response.',
    spec: 'basic#batching',
    message({ request, id, event }) {
      if (!request?.batch || request.kind !== 'request' || request.method === 'initialize') return;
      // These turn away the caller, its session or its load, whatever the body holds.
      if ([401, 403, 404, 413, 429, 503].includes(event.http?.status ?? 0)) return;
      return (id ?? null) !== null || (request.event.wrong ? undefined : 'the batch was refused as a whole');
    },
    silence: (asked, conversation) =>
      asked.batch && asked.method !== 'initialize' && isOwed(asked, conversation)
        ? `no answer to ${asked.method} in a batch`
        : undefined,
  },
  {
    ...must,
    id: 'jsonrpc/empty-batch',
    revisions: ['2025-03-26'],
    says: 'An empty array is answered with one error, which is not in an array.',
    spec: `${JSON_RPC}#batch`,
    message: ({ request, error, batch }) =>
      request && isEmptyBatch(request) ? (!!error && !batch) || 'the answer is not a single error' : undefined,
    silence: (asked, conversation) =>
      asked.from === 'client' && isEmptyBatch(asked) ? unrefused(asked, conversation) : undefined,
  },
  {
    ...must,
    id: 'jsonrpc/no-batch',
    revisions: ['2025-06-18', '2025-11-25', '2026-07-28'],
    says: 'A message is sent alone, never in an array.',
    spec: 'basic#messages',
    message: isAlone,
  },
  {
    ...advice,
    id: 'jsonrpc/unpromised-batch',
    revisions: ['2024-11-05'],
    role: 'both',
    says: 'No batch is sent, since this revision neither forbids batches nor makes a peer accept them.',
    spec: 'basic/messages',
    message: isAlone,
  },
  {
    ...must,
    id: 'jsonrpc/unknown-method',
    says: 'A request for a method that does not exist is answered with an error.',
    spec: `${JSON_RPC}#response_object`,
    message: ({ request, result }) => (request?.event.madeUp === 'method' ? !result || 'got a result' : undefined),
  },
  {
    ...must,
    id: 'jsonrpc/unknown-method-code',
    says: 'The error for a method that does not exist is -32601.',
    spec: `${JSON_RPC}#error_object`,
    message: (seen, conversation) =>
      seen.request?.event.madeUp === 'method' ? namesError(seen, conversation, METHOD_NOT_FOUND) : undefined,
  },
  {
    ...must,
    id: 'jsonrpc/parse-error',
    role: 'server',
    says: 'Text that is not JSON is answered with -32700.',
    spec: `${JSON_RPC}#response_object`,
    message: (seen, conversation) =>
      seen.request && seen.request.value === undefined ? namesError(seen, conversation, PARSE_ERROR) : undefined,
    silence: (asked, conversation) => (asked.value === undefined ? unrefused(asked, conversation) : undefined),
  },
  {
    ...must,
    id: 'jsonrpc/invalid-request',
    role: 'server',
    says: 'JSON that is no valid request gets a response, unless it is meant as a notification or a response.',
    spec: `${JSON_RPC}#response_object`,
    message: ({ request }) => (request && isInvalidRequest(request)) || undefined,
    silence: (asked, conversation) =>
      isInvalidRequest(asked) || (hasNullParams(asked) && !asked.cancelled)
        ? unrefused(asked, conversation)
        : undefined,
  },
  {
    ...advice,
    id: 'jsonrpc/invalid-request-code',
    says: 'JSON that is no valid request is refused with -32600, or with -32602 if its params are at fault.',
    spec: `${JSON_RPC}#error_object`,
    message: (seen) =>
      seen.request && isInvalidRequest(seen.request) ? hasCode(seen, INVALID_REQUEST, INVALID_PARAMS) : undefined,
  },
];

/** A value as a finding quotes it. */
export const show = (value: unknown): string => JSON.stringify(value) ?? 'nothing';

export const isLegalId = (id: unknown): boolean => typeof id === 'string' || Number.isInteger(id);

/** Whether a line does not even try to be a message. */
export const isNoise = ({ kind, meant, value, batch }: Seen): boolean =>
  kind === 'invalid' &&
  !meant &&
  member(value, 'jsonrpc') === undefined &&
  !batch?.some((one) => member(one, 'jsonrpc'));

/** Whether the recording has the start of the conversation. */
export const hasOpening = ({ handshake, discovered }: Conversation): boolean => !!(handshake.request ?? discovered);

/** Whether a response is an error with one of these codes, or else what it is. */
export const hasCode = ({ error }: Seen, ...codes: number[]): Outcome =>
  (!!error && codes.includes(error.code)) || `got ${error ? `the code ${error.code}` : 'no error'}`;

/** Whether HTTP refused an exchange with its status. */
export const isTurnedAway = (exchange: number | undefined, { exchanges }: Conversation): boolean =>
  exchange !== undefined && (exchanges.get(exchange)?.response?.http?.status ?? 0) >= 300;

/** Whether silence is a fault: not if the request was out of order, may stay open, or waits on its own sender. */
function isOwed(asked: Asked, conversation: Conversation): boolean {
  const { kind, from, method, revision, cancelled, event } = asked;
  if (kind !== 'request' || cancelled || method === 'subscriptions/listen' || method === 'tasks/result') return false;
  if (isHuge(asked.id) || hasNullParams(asked)) return false;
  if (conversation.ended[from] || (from === 'client' && isTurnedAway(event.http?.id, conversation))) return false;
  if (revision?.handshake === false) return from === 'client' && conversation.knowsStateless;
  if (method === 'ping' && conversation.handshake.result) return true;
  if (asked !== conversation.handshake.request && !(revision && conversation.handshake.result)) return false;
  for (const back of conversation.unanswered(otherSide(from)))
    if (back.kind === 'request' && !back.cancelled) return false;
  return true;
}

function isAlone({ batch, value, request, kind }: Seen): Outcome {
  if (kind === 'invalid' || (batch && (batch[0] !== value || request?.batch))) return;
  return !batch || 'this revision has no batches';
}

/** A refusal by HTTP may have a cause of its own, such as a lost session, and then its code is another. */
const namesError = (seen: Seen, conversation: Conversation, code: number): Outcome =>
  seen.error && (seen.error.code === code || !isTurnedAway(seen.event.http?.id, conversation))
    ? hasCode(seen, code)
    : undefined;

const unrefused = ({ event }: Asked, conversation: Conversation): Outcome =>
  isTurnedAway(event.http?.id, conversation) ? undefined : 'no answer';

const hasNullParams = ({ value }: Seen): boolean => member(value, 'params') === null;

const isHuge = (id: unknown): boolean => Number.isInteger(id) && !Number.isSafeInteger(id);

const isEmptyBatch = ({ value, batch }: Seen): boolean => !batch && Array.isArray(value);

const isInvalidRequest = (seen: Seen): boolean =>
  seen.kind === 'invalid' && seen.value !== undefined && !(isEmptyBatch(seen) && seen.revision?.batches);

/** The body of a refusal, and an event of another type, may hold anything. */
const isMessageBody = ({ event: { http } }: Seen, { exchanges }: Conversation): boolean =>
  !!http &&
  (http.status ?? exchanges.get(http.id)?.response?.http?.status ?? 200) === 200 &&
  (http.sse?.event || 'message') === 'message';
