// A POST: one message in, and on its own response everything that the server has to say to it.
import { INTERNAL_ERROR, INVALID_REQUEST } from '../../jsonrpc/errors.ts';
import { decode, encode, MAX_MESSAGE_BYTES, type Message, type MessageLimits } from '../../jsonrpc/messages.ts';
import type { Principal } from '../../server/call.ts';
import type { Connection } from '../../server/connection.ts';
import { HttpError } from '../error.ts';
import type { HttpRequest } from './options.ts';
import { eventOf, type Outlet } from './outlet.ts';

/** A request that has been let in. */
export interface Visit {
  request: HttpRequest;
  outlet: Outlet;
  principal?: Principal;
}

/** Where messages go once a response has become a stream. */
export interface Events {
  send(text: string): void;
  end(): void;
  disconnect?(retryMs?: number): void;
}

/** How one way of serving differs from the others. */
export interface Manner {
  /** The status for an error code, or for no error. */
  statusOf(code: number | undefined): number;
  /** Called just before the answer goes out, with its code if it is an error. */
  onEnd?(code: number | undefined): void;
  /** Starts a stream that can be resumed. Without it, the client also has no way to answer a request. */
  begin?(): Events;
  /** Whether the client will come back if the response is closed early. */
  polling?: boolean;
}

export async function readMessage(request: HttpRequest, limits: MessageLimits): Promise<Message | Message[]> {
  // A page can post any other type across origins without a preflight.
  if (!/^application\/json\s*(;|$)/i.test(request.header('content-type') ?? '')) {
    throw new HttpError(415, 'Content-Type must be application/json');
  }
  const { maxMessageBytes: max = MAX_MESSAGE_BYTES } = limits;
  const body = Number(request.header('content-length')) > max ? undefined : await request.read(max);
  if (body === undefined) throw new HttpError(413, `The body is larger than maxMessageBytes (${max})`);
  // Trimming also takes off a byte order mark.
  return decode(body.trimStart(), limits);
}

export const takesJson = (request: HttpRequest): boolean => accepts(request, /application\/(json|\*)|\*\/\*/i);
export const takesEvents = (request: HttpRequest): boolean => accepts(request, /text\/(event-stream|\*)|\*\/\*/i);
const accepts = (request: HttpRequest, type: RegExp) => type.test(request.header('accept') || '*/*');

/** After a handshake, an error is an answer like any other, unless the message could not be taken at all. */
export const handshakeStatus = (code: number | undefined): number => (code === INVALID_REQUEST ? 400 : 200);

/** Hands a message to a connection, with the response as the place to answer. */
export function respond(visit: Visit, message: Message | Message[], connection: Connection, manner: Manner): void {
  const { request, outlet, principal } = visit;
  const single = Array.isArray(message) ? undefined : message;
  let events: Events | undefined;
  const stream = () => {
    if (!events && takesEvents(request)) {
      events = manner.begin?.() ?? { send: (text) => outlet.write(eventOf(text)), end: () => outlet.end() };
    }
    return events;
  };

  function end(text?: string, code?: number): void {
    manner.onEnd?.(code);
    if (single?.kind === 'invalid') return outlet.send(400, text ?? encode({ error: single.error }));
    const status = manner.statusOf(code);
    if (text && status === 200 && !takesJson(request)) stream();
    if (events) {
      if (text) events.send(text);
      events.end();
    } else if (text) outlet.send(status, text);
    // A cancelled request has no answer, and only a stream can be empty.
    else if ([message].flat().some(({ kind }) => kind === 'request') && takesEvents(request)) outlet.end();
    else outlet.send(202);
  }

  connection.receive(message, {
    principal,
    answerOnly: !manner.begin || !takesEvents(request),
    send: (text) => stream()?.send(text),
    disconnect: (retryMs) => manner.polling && stream()?.disconnect?.(retryMs),
    end,
  });
  outlet.hold(stream);
}

/** Cancels what still runs. The callers did not ask for that and would go on waiting, so each gets an error. */
export function abandon(connection: Connection, reason: string): void {
  const error = { code: INTERNAL_ERROR, message: `${reason} before this request was answered` };
  for (const id of connection.running?.keys() ?? []) connection.cancel(id, encode({ id, error }));
  connection.close();
}
