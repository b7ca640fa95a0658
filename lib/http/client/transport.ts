// The client's half of Streamable HTTP, for both eras. Each message is a POST, whose response is JSON or an event
// stream, and brings whatever the server has to say to that message. With no handshake each POST stands alone, and
// repeats parts of its body in headers. After a handshake it carries the headers of the session instead. A server that
// refuses `initialize` as if it took no POST is tried with HTTP+SSE.
// https://modelcontextprotocol.io/specification/2026-07-28/basic/transports/streamable-http#sending-messages
// https://modelcontextprotocol.io/specification/2026-07-28/basic/transports/streamable-http#backward-compatibility
import { isRepeatable } from '../../client/repeatable.ts';
import type { Outgoing, Receiver, Transport } from '../../client/transport.ts';
import { messageOf, ProtocolError, remoteError } from '../../jsonrpc/errors.ts';
import type { Id } from '../../jsonrpc/messages.ts';
import { HEADER_MISMATCH, type Revision, UNSUPPORTED_VERSION } from '../../protocol/revisions.ts';
import type { Tool } from '../../protocol/types.ts';
import { textOf } from '../body.ts';
import { mirrored, SESSION_HEADER, toHeader, VERSION_HEADER } from '../mcp-headers.ts';
import { markedParams } from '../param-headers.ts';
import { isEventStream, JSON_OR_EVENTS, tooLarge } from './events.ts';
import type { HttpTransportOptions } from './options.ts';
import type { PostSignal } from './post-signal.ts';
import { InFlightPosts, POST_BYTES } from './posts.ts';
import { HttpRequester, isFinal, type Refusal } from './requester.ts';
import { HttpClientSession, SHORT_WAIT_MS } from './session.ts';
import { readUntilAnswered, LegacySseError } from './streams.ts';
import { discardBody, type HttpResponse } from './response.ts';

/** Reaches a server by its URL. It finds the era by itself, and falls back to HTTP+SSE for a server that old. */
export const httpTransport = (url: string | URL, options: HttpTransportOptions = {}): Transport =>
  new HttpTransport(new HttpRequester(url, options), authorizationContextOf(options.fetch));

/** Headers are fixed, but a `fetch` may change the user at any time. Only that of OAuth says when it does. */
function authorizationContextOf(fetch: HttpTransportOptions['fetch']): Transport['authorizationContext'] {
  return fetch && ((fetch as Pick<Transport, 'authorizationContext'>).authorizationContext ?? (() => undefined));
}

/** These would mean nothing in another session, so they are not sent again when theirs is lost. Nor is an answer. */
const BOUND_TO_SESSION = ['initialize', 'notifications/initialized', 'notifications/cancelled'];

class HttpTransport implements Transport {
  readonly timers = globalThis;
  readonly limitsOwnWaits = true;
  readonly bytesPerSend = POST_BYTES;
  /**
   * On stdio an older server may ignore `server/discover`. Here every POST gets a response, so silence means
   * nothing.
   */
  readonly probeMs = Infinity;
  readonly isFinal = isFinal;
  readonly authorizationContext: Transport['authorizationContext'];
  readonly #requester: HttpRequester;
  #receiver!: Receiver;
  #posts!: InFlightPosts;
  #session!: HttpClientSession;
  /** Carries everything, once the server has turned out to speak HTTP+SSE. */
  #legacy?: Transport;

  constructor(requester: HttpRequester, authorizationContext: Transport['authorizationContext']) {
    this.authorizationContext = authorizationContext;
    this.#requester = requester;
  }

  open(receiver: Receiver): void {
    this.#receiver = receiver;
    this.#requester.pauseThrough(receiver);
    this.#posts = new InFlightPosts(receiver);
    this.#session = new HttpClientSession(this.#requester, receiver, this.#posts);
  }

  async send(message: Outgoing): Promise<void> {
    if (this.#legacy) return this.#legacy.send(message);
    const { method, revision, restores } = message;
    const isInitialized = method === 'notifications/initialized';
    if (isInitialized && revision) this.#session.setVersion(revision.name);
    const mayRenew = !restores && method !== undefined && !BOUND_TO_SESSION.includes(method);
    await this.#posts.run(message, async (signal) => {
      // With no handshake a request is cancelled by closing its response, which `run` has just done.
      if (method === 'notifications/cancelled' && revision?.handshake === false) return;
      await this.#post(message, signal, mayRenew);
      if (isInitialized && !signal.aborted) await this.#session.listen();
    });
  }

  async close(): Promise<void> {
    this.#posts?.end();
    await Promise.all([this.#legacy?.close(), this.#session?.close()]);
  }

  /** A tool with an invalid `x-mcp-header` must be left out of the list. */
  refusesTool(tool: Tool, revision: Revision): string | undefined {
    try {
      if (!revision.handshake) markedParams(tool);
      return undefined;
    } catch (error) {
      return messageOf(error);
    }
  }

  /** With `mayRenew`, a message that finds its session lost is sent again in a new one. */
  async #post(message: Outgoing, signal: PostSignal, mayRenew: boolean): Promise<void> {
    const { id, method, revision, text: body } = message;
    if (mayRenew && this.#session.renewing) await this.#session.renewing;
    const sessionHeaders = method === 'initialize' ? {} : this.#session.headers;
    const stateless = revision?.handshake === false;
    const headers = Object.assign({}, stateless ? statelessHeaders(message, revision) : sessionHeaders, JSON_OR_EVENTS);
    const response = await this.#requester.request({ method: 'POST', headers, body, signal });

    if (!response.ok) {
      // Whatever it was to cancel has ended with its session.
      if (method === 'notifications/cancelled' && response.status === 404 && sessionHeaders[SESSION_HEADER]) {
        return discardBody(response);
      }
      const refusal = await this.#requester.readRefusal(response, method ?? 'an answer');
      if (!mayRenew || !(await this.#session.isLost(sessionHeaders, refusal, signal))) {
        return this.#refused(message, refusal);
      }
      await this.#session.renew(sessionHeaders);
      // A 404 promises that the server did not run the message. A 400 does not.
      if (response.status === 404 || isRepeatable(String(method))) return this.#post(message, signal, false);
      refusal.error.message += '; a new session is open, but this was not sent again, in case it has run';
      throw refusal.error;
    }
    if (id === undefined) return discardBody(response);
    if (method === 'initialize') this.#session.begin(response.headers.get(SESSION_HEADER));
    if (!isEventStream(response)) return this.#readJson(response, id, method);
    const resumeWith = method === 'initialize' ? this.#session.headers : sessionHeaders;
    return this.#readStream(response, id, message, signal, stateless ? undefined : resumeWith);
  }

  /** `headers` are those to resume the stream with, if it may be resumed. */
  async #readStream(
    response: HttpResponse,
    id: Id,
    message: Outgoing,
    signal: PostSignal,
    headers?: Record<string, string>,
  ): Promise<void> {
    // After the answer the stream gets a moment to end by itself, which lets its connection be used again.
    let timer: ReturnType<typeof setTimeout> | undefined;
    const onAnswered = () => (timer ??= setTimeout(() => signal.abort(), SHORT_WAIT_MS));
    const context = { requester: this.#requester, receiver: this.#receiver, signal, headers };
    try {
      await readUntilAnswered(context, response, id, String(message.method), onAnswered);
    } catch (error) {
      if (!(error instanceof LegacySseError)) throw error;
      await this.#fallBack(message, error);
    } finally {
      clearTimeout(timer);
    }
  }

  async #readJson(response: HttpResponse, id: Id, method = ''): Promise<void> {
    const receiver = this.#receiver;
    const text = await textOf(response.body, receiver.maxMessageBytes).catch((cause: unknown) => {
      throw this.#requester.brokenOffError(`while answering ${method}`, cause);
    });
    if (text === undefined) throw tooLarge(receiver.maxMessageBytes);
    const type = response.headers.get('content-type') ?? 'no Content-Type';
    // The receiver quotes what it cannot decode. A web page may echo our headers, so only likely messages go to it.
    if (/^\s*[[{]/.test(text) && /"(jsonrpc|result)"/.test(text)) receiver.receive(text);
    if (!receiver.awaits(id)) return;
    const { origin } = this.#requester.url;
    throw new ProtocolError(`${origin} sent no answer to ${method} (status ${response.status}, ${type}); is that MCP?`);
  }

  async #refused(message: Outgoing, { error, text, rpc }: Refusal): Promise<void> {
    const { id } = message;
    if (id !== undefined && rpc?.id === id) return this.#receiver.receive(text);
    // These codes came with 2026-07-28, so the server is no old one. It may have refused before it read the id.
    if (rpc?.error && rpc.error.code <= HEADER_MISMATCH && rpc.error.code >= UNSUPPORTED_VERSION) {
      throw remoteError(rpc.error);
    }
    if (![400, 404, 405].includes(error.status)) throw error;
    await this.#fallBack(message, error);
  }

  /** Tries HTTP+SSE if this is the first handshake, and otherwise throws the error. */
  async #fallBack(message: Outgoing, error: Error): Promise<void> {
    const { id, method } = message;
    if (method !== 'initialize' || this.#session.isEstablished) throw error;
    const { SseTransport } = await import('./sse.ts');
    if (id !== undefined && !this.#receiver.awaits(id)) return;
    this.#legacy = new SseTransport(this.#requester, error);
    await this.#legacy.open(this.#receiver);
    await this.#legacy.send(message);
  }
}

/** The headers of a request with no handshake. */
function statelessHeaders({ method = '', params, tool }: Outgoing, { name }: Revision): Record<string, string> {
  const headers: Record<string, string> = { [VERSION_HEADER]: name, 'mcp-method': toHeader(method) };
  for (const [header, value] of mirrored(method, params, tool)) {
    if (value !== undefined) headers[header] = toHeader(String(value));
  }
  return headers;
}
