// The checker's wire to a server over HTTP. It sends any text, with the headers that a good client would add unless
// it is told otherwise, and reports each request, response and server-sent event. It judges nothing.
// https://modelcontextprotocol.io/specification/2026-07-28/basic/transports/streamable-http
import { cut } from '../../check/evidence.ts';
import { BoundedMap, weightOf } from '../../check/maps.ts';
import type { HttpEventDetails } from '../../check/transcript.ts';
import { dig, member, membersOf, parseBounded } from '../../check/values.ts';
import { carried, type WireSendOptions, type Target, type Wire, type WireEvent } from '../../check/wire.ts';
import { SESSION_HEADER, toHeader } from '../../http/mcp-headers.ts';
import { messageOf } from '../../jsonrpc/errors.ts';
import { isObject, MAX_MESSAGE_BYTES } from '../../jsonrpc/messages.ts';
import { LONGEST_TIMER_MS } from '../../jsonrpc/platform.ts';
import type { Tool } from '../../protocol/types.ts';
import { HandshakeGate } from './handshake-gate.ts';
import { HeaderRedactor } from './header-redactor.ts';
import { ClientHeaders } from './http-headers.ts';
import { lookUpOAuth } from './http-oauth.ts';
import { eventsOf, type Fields, isStream, rawRequest, type RawResponse, STREAM, wholeBody } from './http-raw.ts';
import { readEndpoint } from './http-sse.ts';
import { secretsInHeaders, secretsInUrl } from './secrets.ts';
import type { Decoded } from './utf8.ts';

/** How a check reaches a server over HTTP. */
export interface HttpTargetOptions {
  /** Sent with every request, and never shown. */
  headers?: Record<string, string>;
  /** Makes each request that needs no control over `Host`, `Origin` or `Authorization`: to add a saved token, say. */
  fetch?: typeof fetch;
  /** Also does what a client does unasked: listens after the handshake, resumes streams, and cancels by leaving. */
  asClient?: boolean;
  /** A response with a larger message is left. Default: 32 MiB. */
  maxMessageBytes?: number;
}

/** A server at a URL, over Streamable HTTP or, if it has only that, HTTP+SSE. Redirects are reported, not followed. */
export function httpTarget(url: string | URL, options: HttpTargetOptions = {}): Target {
  const headers = Object.fromEntries(new Headers(options.headers));
  const server: KnownServer = {
    ...options,
    headers,
    url: new URL(url),
    tools: new BoundedMap<unknown, Tool>(10_000, { weigh: weightOf, maxCharacters: 32_000_000 }),
  };
  const isLocal = /^(localhost|127(\.\d+){3}|\[::1\])$/.test(server.url.hostname);
  return {
    transport: 'http',
    timers: globalThis,
    isLocal,
    secrets: () => [...secretsInHeaders(headers), ...secretsInUrl(server.url)],
    dial: (onEvent) => new HttpWire(server, onEvent),
    lookUpOAuth: (challenge, signal) => lookUpOAuth(server.url, challenge, signal),
  };
}

/** What all the wires to one server know. */
interface KnownServer extends HttpTargetOptions {
  url: URL;
  tools: BoundedMap<unknown, Tool>;
  hasOnlySse?: boolean;
}

interface OpenExchange {
  id: number;
  /** The message that it carries, or whose stream it resumes. */
  sent: unknown;
  leaving: AbortController;
  isAnswered?: boolean;
  /** Lets the next message go. */
  release?(): void;
}

/** How long a server may take to show that it speaks HTTP+SSE, and to answer while we are closing. */
const GRACE_MS = 3000;

class HttpWire implements Wire {
  readonly #server: KnownServer;
  readonly #onEvent: (event: WireEvent, text?: string) => void;
  readonly #redactor: HeaderRedactor;
  readonly #open = new Map<number, OpenExchange>();
  #count = 0;
  readonly #gate = new HandshakeGate();
  readonly #headers: ClientHeaders;
  #deleted?: string;
  /** Where HTTP+SSE takes its messages. */
  #endpoint?: URL;
  #closing?: Promise<void>;

  constructor(server: KnownServer, onEvent: (event: WireEvent, text?: string) => void) {
    [this.#server, this.#onEvent, this.#redactor] = [server, onEvent, new HeaderRedactor(server.headers ?? {})];
    this.#headers = new ClientHeaders(server.tools);
    if (server.hasOnlySse) this.#gate.closeUntil(this.#findEndpoint());
  }

  send(text: string | undefined, sending: WireSendOptions = {}): number {
    const sent = text === undefined ? undefined : parseBounded(text);
    const method = member(sent, 'method');
    if (
      this.#server.asClient &&
      method === 'notifications/cancelled' &&
      !this.#headers.agreed &&
      this.#headers.claimed
    ) {
      const cancelled = dig(sent, 'params', 'requestId');
      for (const one of this.#open.values()) if (member(one.sent, 'id') === cancelled) this.drop(one.id);
      return ++this.#count;
    }
    const exchange = this.#begin(sent);
    const start = () => void this.#run(exchange, text, sending);
    // An answer never waits, since the server may want it before it finishes the handshake.
    if (isObject(sent) && method === undefined) start();
    else this.#gate.pass(start);
    if (method === 'initialize' || method === 'notifications/initialized') {
      this.#gate.closeUntil(new Promise<void>((resolve) => (exchange.release = resolve)));
    }
    return exchange.id;
  }

  drop(id: number): void {
    const exchange = this.#open.get(id);
    if (exchange) this.#onEvent({ from: 'client', http: { id, closed: true } });
    if (exchange) this.#forget(exchange);
  }

  close(): Promise<void> {
    return (this.#closing ??= (async () => {
      await atMost(this.#gate.opening);
      if (this.#headers.session && this.#headers.session !== this.#deleted) {
        await atMost(this.#run(this.#begin(), undefined, { method: 'DELETE' }));
      }
      for (const id of this.#open.keys()) this.drop(id);
    })());
  }

  #begin(sent?: unknown): OpenExchange {
    const exchange = { id: ++this.#count, sent, leaving: new AbortController() };
    this.#open.set(exchange.id, exchange);
    return exchange;
  }

  #forget(exchange: OpenExchange): void {
    this.#open.delete(exchange.id);
    exchange.leaving.abort();
    exchange.release?.();
  }

  /** One exchange, from its request to the end of its response. */
  async #run(exchange: OpenExchange, text: string | undefined, sending: WireSendOptions): Promise<void> {
    const { id, sent, leaving } = exchange;
    const { method = 'POST', wrong, madeUp } = sending;
    if (leaving.signal.aborted) return;
    const laid = Object.entries(sending.headers ?? {}).map(([name, value]) => [
      name.toLowerCase(),
      value && this.#redactor.restore(value),
    ]);
    const headers: Fields = { ...this.#headers.of(method, sent), ...this.#server.headers, ...Object.fromEntries(laid) };
    const http = { id, method, headers: this.#redactor.headers(headers) };
    this.#onEvent({ from: 'client', ...carried(text), http, ...(wrong && { wrong }), ...(madeUp && { madeUp }) }, text);
    const isHandshake = member(sent, 'method') === 'initialize' && !headers[SESSION_HEADER];
    try {
      let received = await this.#request(exchange, method, headers, text);
      const mayBeOlder = isHandshake && !wrong && !this.#endpoint && [400, 404, 405].includes(received.status);
      if (mayBeOlder && (await this.#findEndpoint())) received = await this.#request(exchange, method, headers, text);
      if (isHandshake && received.status < 300) this.#headers.session = received.headers[SESSION_HEADER];
      if (method === 'DELETE' && received.status < 300) this.#deleted = headers[SESSION_HEADER];
      if (member(sent, 'method') === 'notifications/initialized') {
        if (this.#server.asClient && !this.#endpoint) void this.#run(this.#begin(), undefined, { method: 'GET' });
        exchange.release?.();
      }
      await this.#read(exchange, received);
    } catch (error) {
      this.#fail(exchange, error);
    }
    this.#forget(exchange);
  }

  #request({ leaving: { signal } }: OpenExchange, method: string, fields: Fields, body?: string): Promise<RawResponse> {
    const url = (method === 'POST' && this.#endpoint) || this.#server.url;
    return rawRequest(url, { method, fields, body, signal }, this.#server);
  }

  async #read(exchange: OpenExchange, received: RawResponse): Promise<void> {
    const { status, headers } = received;
    const { maxMessageBytes = MAX_MESSAGE_BYTES, asClient } = this.#server;
    const head = { status, headers: this.#redactor.headers(headers) };
    if (!isStream(received)) {
      const whole = await wholeBody(received, maxMessageBytes);
      const { text } = whole;
      const isRpc = membersOf(parseBounded(text)).some((one) => member(one, 'jsonrpc') !== undefined);
      // An error page, or a word of thanks, does not claim to be a message.
      const isMessage =
        isRpc || (status === 200 && text !== '' && /^application\/json/i.test(headers['content-type'] ?? ''));
      const body = isMessage || text === '' ? {} : { body: cut(this.#redactor.text(text)) };
      return this.#hear(exchange, { ...head, ...body, closed: true }, isMessage ? whole : undefined);
    }
    this.#hear(exchange, head);
    let [lastId, retryMs]: [string | undefined, number] = [undefined, 1000];
    try {
      for await (const { data, ...sse } of eventsOf(received, maxMessageBytes)) {
        [lastId, retryMs] = [sse.id ?? lastId, sse.retry ?? retryMs];
        this.#hearEvent(exchange, sse, data);
      }
      this.#hear(exchange, { closed: true });
    } catch (error) {
      this.#fail(exchange, error);
    }
    const isOwed = exchange.sent === undefined || (member(exchange.sent, 'id') !== undefined && !exchange.isAnswered);
    if (!asClient || !isOwed || !this.#headers.agreed || exchange.leaving.signal.aborted) return;
    if (!lastId && exchange.sent !== undefined) return;
    const next = this.#begin(exchange.sent);
    const again = { method: 'GET', headers: { 'last-event-id': lastId || undefined } };
    const timer = setTimeout(
      () => this.#run(next, undefined, again),
      Math.min(Math.max(retryMs, 50), LONGEST_TIMER_MS),
    );
    next.leaving.signal.addEventListener('abort', () => clearTimeout(timer));
  }

  /** Opens the stream of HTTP+SSE. Nothing is reported unless the server turns out to have one. */
  async #findEndpoint(): Promise<boolean> {
    const exchange = this.#begin();
    const { url, headers: given, maxMessageBytes = MAX_MESSAGE_BYTES } = this.#server;
    const headers = { accept: STREAM, ...given };
    const timer = setTimeout(() => this.#forget(exchange), GRACE_MS);
    try {
      const received = await this.#request(exchange, 'GET', headers);
      const { endpoint, events } = await readEndpoint(received, url, maxMessageBytes);
      [this.#endpoint, this.#server.hasOnlySse] = [endpoint, true];
      this.#onEvent({
        from: 'client',
        http: { id: exchange.id, method: 'GET', headers: this.#redactor.headers(headers) },
      });
      this.#hear(exchange, { status: received.status, headers: this.#redactor.headers(received.headers) });
      this.#hear(exchange, { sse: { event: 'endpoint' } });
      void (async () => {
        for await (const { data, ...sse } of events) this.#hearEvent(exchange, sse, data);
      })()
        .catch(() => {})
        .then(() => {
          if (this.#open.has(exchange.id)) this.#onEvent({ from: 'server', end: 'ended its event stream' });
          this.#forget(exchange);
        });
      return true;
    } catch {
      this.#forget(exchange);
      return false;
    } finally {
      clearTimeout(timer);
    }
  }

  #hearEvent(exchange: OpenExchange, sse: NonNullable<HttpEventDetails['sse']>, data: Decoded | undefined): void {
    if (sse.id) sse.id = this.#redactor.eventId(sse.id);
    // An event of another type is not MCP's, unless it plainly holds a message.
    const isMessage =
      (sse.event || 'message') === 'message' || member(parseBounded(data?.text ?? ''), 'jsonrpc') !== undefined;
    this.#hear(exchange, { sse }, isMessage && data?.text ? data : undefined);
  }

  #hear(exchange: OpenExchange, part: Omit<HttpEventDetails, 'id'>, body?: Decoded): void {
    if (exchange.leaving.signal.aborted) return;
    const { text, ...loss } = body ?? {};
    const content = carried(text);
    for (const message of membersOf(content.message)) {
      const result = member(message, 'result');
      const [version, tools] = [member(result, 'protocolVersion'), member(result, 'tools')];
      const isAnswer = member(message, 'method') === undefined && member(message, 'id') === member(exchange.sent, 'id');
      const mayAgree = this.#endpoint ? !this.#headers.agreed : member(exchange.sent, 'method') === 'initialize';
      if (mayAgree && typeof version === 'string') this.#headers.agreed = toHeader(version);
      for (const tool of Array.isArray(tools) ? tools : []) this.#server.tools.set(member(tool, 'name'), tool);
      if (isAnswer && message !== undefined) exchange.isAnswered = true;
    }
    this.#onEvent({ from: 'server', ...content, ...loss, http: { id: exchange.id, ...part } }, text);
    if (exchange.isAnswered) exchange.release?.();
  }

  /** A connection that breaks ends its exchange. One that cannot be made means that the server has gone. */
  #fail(exchange: OpenExchange, error: unknown): void {
    if (exchange.leaving.signal.aborted) return;
    if (error instanceof RangeError) {
      // We are the ones who give up, so the server must not be blamed for the answer that is missing.
      const end = `left a response ${error.message} (${this.#server.maxMessageBytes ?? MAX_MESSAGE_BYTES})`;
      this.#onEvent({ from: 'client', http: { id: exchange.id, closed: true }, end });
      return this.#forget(exchange);
    }
    const cause = (error as Error).cause ?? error;
    const code = String((cause as { code?: unknown }).code);
    if (/^(ECONNRESET|EPIPE|UND_ERR_SOCKET|HPE_)/.test(code)) return this.#hear(exchange, { closed: true });
    this.#onEvent({ from: 'server', end: `could not be reached: ${this.#redactor.text(messageOf(cause) || code)}` });
    this.#forget(exchange);
  }
}

function atMost(work: Promise<unknown> | undefined): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, GRACE_MS);
    void Promise.resolve(work).then(() => resolve(clearTimeout(timer)));
  });
}
