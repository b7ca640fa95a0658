// What an observer knows of a conversation so far: the handshake, the revision of each message, and which messages
// await an answer. It judges nothing, and takes whatever a peer may send.
import type { ErrorObject } from '../jsonrpc/errors.ts';
import { classify, isObject, type JsonObject, type Message } from '../jsonrpc/messages.ts';
import {
  HEADER_MISMATCH,
  META_CAPABILITIES,
  META_VERSION,
  NEWEST,
  type Revision,
  revisionNamed,
  UNSUPPORTED_VERSION,
} from '../protocol/revisions.ts';
import { member } from './difference.ts';
import { isBatch, membersOf, parse } from './exchanges.ts';
import { Recent } from './rule.ts';
import type { Header, Side, TranscriptEvent } from './transcript.ts';

/** One message, or one member of a batch. */
export interface Seen {
  event: TranscriptEvent;
  from: Side;
  /** As it was sent; nothing, if it is not JSON. */
  value: unknown;
  /** The whole array, if it came in one. */
  batch?: unknown[];
  kind: Message['kind'];
  /** What an invalid message tried to be, and why it is not. */
  meant?: 'request' | 'notification' | 'response';
  fault?: ErrorObject;
  id?: unknown;
  method?: string;
  /** Empty if there are none. */
  params: JsonObject;
  result?: JsonObject;
  error?: ErrorObject;
  /** Absent while it cannot be known. Only the rules of every revision then apply. */
  revision?: Revision;
  /** What the client had declared: in this message or its request, or else in the handshake. Absent if unknown. */
  clientCapabilities?: JsonObject;
  /** What a response answers. */
  request?: Asked;
}

/** A request, or an invalid message, that has no answer yet. */
export interface Asked extends Seen {
  /** The notification that cancelled it. */
  cancelled?: Seen;
  /** Whether its sender has given up waiting. */
  overdue?: boolean;
}

/** An HTTP request and, once it has begun, its response. */
export interface HttpExchange {
  request: TranscriptEvent;
  /** What its body held. */
  sent: Seen[];
  response?: TranscriptEvent;
}

export const otherSide = (side: Side): Side => (side === 'client' ? 'server' : 'client');

export class Conversation {
  readonly header: Header;
  /** The client's `initialize`, its result, and the notification after it. */
  handshake: { request?: Seen; result?: Seen; initialized?: Seen } = {};
  /** The revision of the handshake. */
  agreed?: Revision;
  /** Whether the server has shown that it knows the era with no handshake. Until then, it owes that era nothing. */
  knowsStateless: boolean;
  readonly exchanges = new Recent<number, HttpExchange>(20_000);
  /** How each side has gone, if it has. */
  readonly ended: Partial<Record<Side, string>> = {};
  #discovered?: JsonObject;
  readonly #open = { client: new Recent<string, Asked>(), server: new Recent<string, Asked>() };
  /** The invalid messages among those, which an error with no id may answer. */
  readonly #invalid = { client: new Recent<string, Asked>(100), server: new Recent<string, Asked>(100) };
  #anonymous = 0;

  constructor(header: Header) {
    this.header = header;
    this.knowsStateless = revisionNamed(header.revision)?.handshake === false;
  }

  /** What the server has declared for a revision, if that has been seen. */
  serverCapabilities(revision: Revision | undefined): JsonObject | undefined {
    const declared = revision?.handshake === false ? this.#discovered : this.handshake.result?.result?.capabilities;
    return isObject(declared) ? declared : undefined;
  }

  /** What one side has sent that has no answer yet, oldest first. */
  unanswered(from: Side): Iterable<Asked> {
    return this.#open[from].values();
  }

  /** One side's unanswered request with this id. Over HTTP, `event` tells apart callers that use the same id. */
  find(from: Side, id: unknown, event?: TranscriptEvent): Asked | undefined {
    const open = this.#open[from];
    return open.get(keyOf(id, event)) ?? open.get(keyOf(id));
  }

  /** The revision that an event falls under, for what is no message. */
  revisionOf(event: TranscriptEvent): Revision | undefined {
    const first = event.http && this.exchanges.get(event.http.id)?.sent[0];
    return first ? this.#bindingOn(event.from, first.revision) : this.#current();
  }

  /** Takes note of an event, and returns its messages. Pass each to `note` once it is judged. */
  read(event: TranscriptEvent): Seen[] {
    const { from, raw, message, http, end } = event;
    const whole = raw === undefined ? message : parse(raw);
    const isEmpty = raw === undefined ? message === undefined : raw.trim() === '';
    const all = isEmpty
      ? []
      : membersOf(whole).map((value) => this.#see(event, value, isBatch(whole) ? whole : undefined));
    if (end !== undefined) this.ended[from] = end;
    if (http?.method) this.exchanges.set(http.id, { request: event, sent: all });
    const exchange = http?.status === undefined ? undefined : this.exchanges.get(http.id);
    if (exchange) exchange.response = event;
    return all;
  }

  note(seen: Seen): void {
    const { from, kind, meant, method, request, result, event } = seen;
    if (request) this.#close(request);
    else if (kind === 'request' || (kind === 'invalid' && (meant ?? 'request') === 'request')) {
      const isNamed = seen.id !== undefined && seen.id !== null;
      const key = isNamed
        ? keyOf(seen.id, seen.revision?.handshake === false ? event : undefined)
        : `#${this.#anonymous++}`;
      this.#open[from].set(key, seen);
      if (kind === 'invalid' || (seen.batch && !seen.revision?.batches)) this.#invalid[from].set(key, seen);
    }

    if (kind === 'notification' && method === 'notifications/cancelled') {
      const cancelled = this.find(from, seen.params.requestId);
      if (cancelled) cancelled.cancelled ??= seen;
    }
    if (from === 'client') {
      if (this.startsSession(seen)) [this.handshake, this.agreed] = [{ request: seen }, undefined];
      if (kind === 'notification' && method === 'notifications/initialized') this.handshake.initialized ??= seen;
    } else if (request && request === this.handshake.request && result) {
      this.handshake.result = seen;
      this.agreed = seen.revision;
    } else if (request?.method === 'server/discover' && isObject(result?.capabilities)) {
      this.#discovered = result.capabilities;
    }
  }

  /** A second `initialize` starts afresh only over HTTP, and there only if it names no session. */
  startsSession({ from, kind, method, params, event }: Seen): boolean {
    if (from !== 'client' || kind !== 'request' || method !== 'initialize' || claimIn(params) !== undefined)
      return false;
    return !this.handshake.result || (event.http !== undefined && !event.http.headers?.['mcp-session-id']);
  }

  #see(event: TranscriptEvent, value: unknown, batch: unknown[] | undefined): Seen {
    const { from } = event;
    const message = classify(value);
    const [params, method] = [member(value, 'params'), member(value, 'method')];
    const seen: Seen = {
      event,
      from,
      value,
      batch,
      kind: message.kind,
      id: member(value, 'id'),
      params: isObject(params) ? params : {},
    };
    if (typeof method === 'string') seen.method = method;
    if (message.kind === 'invalid') [seen.meant, seen.fault] = [message.meant, message.error];
    if (message.kind === 'response') [seen.result, seen.error] = [message.result, message.error];
    if (message.kind === 'response' || seen.meant === 'response') seen.request = this.#answeredBy(seen);

    const { request, result, error } = seen;
    if (from === 'server' && request?.revision?.handshake === false) {
      const isModern = (error?.code ?? 0) <= HEADER_MISMATCH && (error?.code ?? 0) >= UNSUPPORTED_VERSION;
      this.knowsStateless ||= isModern || (result?.resultType ?? result?.supportedVersions) !== undefined;
    }
    seen.revision = this.#bindingOn(from, this.#revisionIn(seen));
    const declared =
      seen.revision?.handshake === false
        ? member((request ?? seen).params._meta, META_CAPABILITIES)
        : this.handshake.request?.params.capabilities;
    if (isObject(declared)) seen.clientCapabilities = declared;
    return seen;
  }

  #revisionIn(seen: Seen): Revision | undefined {
    const { from, params, request, result, event } = seen;
    const handshakeNamed = (name: unknown) => (revisionNamed(name)?.handshake ? revisionNamed(name) : undefined);
    if (request && request === this.handshake.request) return handshakeNamed(result?.protocolVersion);
    if (request) return request.revision;
    if (this.startsSession(seen)) return handshakeNamed(params.protocolVersion);
    const claimed = from === 'client' ? (claimIn(params) ?? event.http?.headers?.['mcp-protocol-version']) : undefined;
    if (
      claimed === NEWEST.name ||
      (claimIn(params) !== undefined && claimed !== this.agreed?.name && from === 'client')
    ) {
      return NEWEST;
    }
    return (from === 'server' && event.http && this.exchanges.get(event.http.id)?.sent[0]?.revision) || this.#current();
  }

  #current(): Revision | undefined {
    if (this.agreed || this.handshake.request) return this.agreed;
    return this.knowsStateless ? NEWEST : revisionNamed(this.header.revision);
  }

  #bindingOn(side: Side, revision: Revision | undefined): Revision | undefined {
    return side === 'server' && revision?.handshake === false && !this.knowsStateless ? undefined : revision;
  }

  /** An error with no id answers what came in its HTTP request, or else the oldest invalid message. */
  #answeredBy({ from, id, event }: Seen): Asked | undefined {
    const asker = otherSide(from);
    if (id !== undefined && id !== null) return this.find(asker, id, event);
    if (event.http && from === 'server') return this.exchanges.get(event.http.id)?.sent[0];
    return (
      [...this.#invalid[asker].values()].find(({ overdue }) => !overdue) ?? this.#invalid[asker].values().next().value
    );
  }

  #close(request: Asked): void {
    const { from, id, event } = request;
    const keys = [
      keyOf(id, event),
      keyOf(id),
      ...[...this.#invalid[from]].flatMap(([key, one]) => (one === request ? key : [])),
    ];
    for (const key of keys.filter((one) => this.#open[from].get(one) === request)) {
      this.#open[from].delete(key);
      this.#invalid[from].delete(key);
    }
  }
}

const claimIn = (params: JsonObject): unknown => member(params._meta, META_VERSION);

const keyOf = (id: unknown, event?: TranscriptEvent): string => `${JSON.stringify(id)} ${event?.http?.id ?? ''}`;
