// What the HTTP rules share: an event seen together with its exchange, and the pages that they cite.
import type { Conversation, HttpExchange } from '../../conversation.ts';
import { between, type Outcome, since } from '../../rule.ts';
import type { SeenRequest } from '../../seen.ts';
import type { TranscriptEvent } from '../../transcript.ts';

export const STREAMABLE = /* @__PURE__ */ since('2025-03-26');
export const WITH_SESSIONS = /* @__PURE__ */ between('2025-03-26', '2025-11-25');
export const SESSION_HEADER = 'mcp-session-id';
export const VERSION_HEADER = 'mcp-protocol-version';
export const LAST_ID = 'last-event-id';
export const STREAM = 'text/event-stream';

export const SESSIONS_PAGE = 'basic/transports';
export const STATELESS_PAGE = 'basic/transports/streamable-http';
export const SENDING = {
  '2025-03-26': 'basic/transports#sending-messages-to-the-server',
  '2026-07-28': 'basic/transports/streamable-http#sending-messages',
};

/** An event of Streamable HTTP, with what is known of its exchange. */
export interface HttpView extends HttpExchange {
  event: TranscriptEvent;
  conversation: Conversation;
  method?: string;
  /** The headers of the request, and those of the response. */
  asked: Record<string, string | undefined>;
  given: Record<string, string | undefined>;
  /** 0 until the response begins. */
  status: number;
}

export function viewOf(event: TranscriptEvent, conversation: Conversation): HttpView | undefined {
  const exchange = event.http && conversation.exchanges.get(event.http.id);
  if (!exchange) return undefined;
  const [request, response] = [exchange.request.http, exchange.response?.http];
  const [asked, given] = [request?.headers ?? {}, response?.headers ?? {}];
  return { ...exchange, event, conversation, method: request?.method, asked, given, status: response?.status ?? 0 };
}

/** Makes the check for some kind of event, whose findings also show the request. */
export const on =
  (when: (view: HttpView) => unknown, check: (view: HttpView) => Outcome) =>
  (event: TranscriptEvent, conversation: Conversation): Outcome => {
    const view = viewOf(event, conversation);
    const outcome = view && when(view) ? check(view) : undefined;
    return view && typeof outcome === 'string' ? { found: outcome, see: [view.request] } : outcome;
  };

export const isHttpRequest = ({ event, request, conversation }: HttpView): boolean =>
  event === request && !conversation.isSse;

/** The start of a response, unless it was settled before MCP had a say: by a redirect, a guard or a gateway. */
export const isResponse = ({ event, response, status, conversation }: HttpView): boolean =>
  event === response && !conversation.isSse && !/^(3..|40[13678]|41[35]|429|50[234])$/.test(`${status}`);

/** Any event of a response that is a stream. */
export const isInStream = ({ given, conversation }: HttpView): boolean =>
  contentTypeOf(given) === STREAM && !conversation.isSse;

export const hasData = ({ message, raw }: TranscriptEvent): boolean => message !== undefined || !!raw;

export const contentTypeOf = (headers: HttpView['given']): string | undefined =>
  headers['content-type']?.split(';')[0]?.trim().toLowerCase();

/** Whether `Accept` names a type. A wildcard does not list it. */
export const acceptNames = ({ accept = '' }: HttpView['asked'], type: string): boolean =>
  accept.split(',').some((one) => one.split(';')[0]?.trim().toLowerCase() === type);

/** The requests in its body that have no answer yet. */
export const owedIn = ({ sent, conversation }: HttpView): SeenRequest[] =>
  sent.filter((one) => one.kind === 'request' && conversation.find('client', one.id, one.event) === one);

/** Whether the request belongs to the handshake's era, and was made once the result of `initialize` had come. */
export function followsHandshake({ request, sent: [first], asked, conversation: { handshake } }: HttpView): boolean {
  const isAnother = first?.method === 'initialize' || first?.revision?.handshake === false;
  return (
    !isAnother && asked[VERSION_HEADER] !== '2026-07-28' && request.line > (handshake.result?.event.line ?? Infinity)
  );
}

/** The session id that came with the result of `initialize`. */
export function sessionOf({ conversation }: HttpView): string | undefined {
  const { result } = conversation.handshake;
  return (result && viewOf(result.event, conversation)?.given[SESSION_HEADER]) || undefined;
}
