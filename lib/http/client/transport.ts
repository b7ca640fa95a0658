// The client's half of Streamable HTTP, for both eras: each message is a POST, and its response brings whatever the
// server has to say to it. After a handshake there may also be a session, and a stream for everything else.
import type { Outgoing, Receiver, Transport } from '../../client/transport.ts';
import { messageOf, ProtocolError } from '../../jsonrpc/errors.ts';
import type { Id } from '../../jsonrpc/messages.ts';
import { remoteError } from '../../jsonrpc/pending.ts';
import { HEADER_MISMATCH, type Revision, UNSUPPORTED_VERSION } from '../../protocol/revisions.ts';
import type { Tool } from '../../protocol/types.ts';
import { textOf } from '../body.ts';
import { markedParams, mirrored, SESSION_HEADER, toHeader, VERSION_HEADER } from '../mirror.ts';
import { isEventStream, tooLarge } from './events.ts';
import { type HttpTransportOptions, pause, Remote } from './remote.ts';
import { followCall, keepListening } from './streams.ts';

/** Reaches a server by its URL. It finds the era by itself, and falls back to HTTP+SSE for a server that old. */
export const httpTransport = (url: string | URL, options: HttpTransportOptions = {}): Transport =>
  new HttpTransport(new Remote(url, options));

/** How long a server may take over what is only a courtesy: opening its stream, closing one, ending a session. */
const PATIENCE_MS = 1000;

class HttpTransport implements Transport {
  readonly timers = globalThis;
  /** Every POST gets a response, so there is no silence to wait out. */
  readonly probeMs = Infinity;
  readonly #remote: Remote;
  #receiver!: Receiver;
  /** What a handshake has settled: the revision and the session, as headers. */
  #session: Record<string, string> = {};
  #renewing?: Promise<void>;
  /** The POSTs under way, by the id of their request or else by themselves. */
  readonly #posts = new Map<unknown, AbortController>();
  #listening?: AbortController;
  #legacy?: Transport;

  constructor(remote: Remote) {
    this.#remote = remote;
  }

  open(receiver: Receiver): void {
    this.#receiver = receiver;
  }

  async send(message: Outgoing): Promise<void> {
    if (this.#legacy) return this.#legacy.send(message);
    const { id, method, params, revision } = message;
    if (method === 'notifications/cancelled') {
      this.#posts.get(params?.requestId)?.abort();
      // With no handshake, leaving is how a client cancels.
      if (revision?.handshake === false) return;
    }
    const isInitialized = method === 'notifications/initialized';
    if (isInitialized && revision) this.#session[VERSION_HEADER] = revision.name;

    const post = new AbortController();
    // A request has a timeout of its own.
    const timer =
      id === undefined ? setTimeout(() => post.abort(this.#late(method)), this.#receiver.timeoutMs) : undefined;
    this.#posts.set(id ?? post, post);
    try {
      await this.#post(message, post, !isInitialized && method !== 'initialize');
      if (isInitialized) await this.#listen(post.signal);
    } finally {
      clearTimeout(timer);
      this.#posts.delete(id ?? post);
    }
  }

  async close(): Promise<void> {
    for (const controller of [...this.#posts.values(), this.#listening]) controller?.abort();
    await this.#legacy?.close();
    const headers = this.#session;
    this.#session = {};
    if (!headers[SESSION_HEADER]) return;
    const ending = this.#remote.request({ method: 'DELETE', headers, signal: AbortSignal.timeout(PATIENCE_MS) });
    await ending.then(({ body }) => body?.cancel()).catch(() => {});
  }

  refusesTool(tool: Tool, revision: Revision): string | undefined {
    try {
      if (!revision.handshake) markedParams(tool);
      return undefined;
    } catch (error) {
      return messageOf(error);
    }
  }

  async #post(message: Outgoing, post: AbortController, mayRenew: boolean): Promise<void> {
    const { id, method, revision, text: body } = message;
    const { signal } = post;
    if (mayRenew && this.#renewing) await this.#renewing;
    const session = method === 'initialize' ? {} : this.#session;
    const stateless = revision?.handshake === false;
    const headers = { ...(stateless ? statelessHeaders(message, revision) : session), ...JSON_OR_EVENTS };
    const response = await this.#remote.request({ method: 'POST', headers, body, signal });

    if (response.status === 404 && session[SESSION_HEADER] && mayRenew) {
      await response.body?.cancel();
      await this.#renew(session);
      // The server did not run it, so it is safe to send again. Anything but a request died with the session.
      return id === undefined ? undefined : this.#post(message, post, false);
    }
    if (!response.ok) return this.#refused(message, response);
    if (id === undefined) return response.body?.cancel();
    if (method === 'initialize') {
      const sessionId = response.headers.get(SESSION_HEADER);
      this.#session = sessionId ? { [SESSION_HEADER]: sessionId } : {};
    }
    if (!isEventStream(response)) return this.#readAnswer(response, id, method);

    // The stream is read to its end, so that its connection can be used again.
    let timer: ReturnType<typeof setTimeout> | undefined;
    const onAnswered = () => (timer ??= setTimeout(() => post.abort(), PATIENCE_MS));
    const resumeWith = stateless ? undefined : method === 'initialize' ? this.#session : session;
    const source = { remote: this.#remote, receiver: this.#receiver, signal, headers: resumeWith };
    await followCall(source, response, id, String(method), onAnswered).finally(() => clearTimeout(timer));
  }

  async #readAnswer(response: Response, id: Id, method = ''): Promise<void> {
    const receiver = this.#receiver;
    const text = await textOf(response.body, receiver.maxMessageBytes).catch((cause: unknown) => {
      throw this.#remote.broke(`broke off while answering ${method}, which may or may not have run`, cause);
    });
    if (text === undefined) throw tooLarge(receiver.maxMessageBytes);
    const type = response.headers.get('content-type') ?? 'no Content-Type';
    if (!type.startsWith('text/html')) receiver.receive(text);
    if (!receiver.awaits(id)) return;
    const { origin } = this.#remote.url;
    throw new ProtocolError(`${origin} sent no answer to ${method} (status ${response.status}, ${type}); is that MCP?`);
  }

  async #refused(message: Outgoing, response: Response): Promise<void> {
    const { id, method = 'an answer' } = message;
    const { error, text, rpc } = await this.#remote.refusal(response, method);
    if (id !== undefined && rpc?.id === id) return this.#receiver.receive(text);
    // Only a server with no handshake knows these codes, and it may refuse before it has read the id.
    if (rpc?.error && rpc.error.code <= HEADER_MISMATCH && rpc.error.code >= UNSUPPORTED_VERSION) {
      throw remoteError(rpc.error);
    }
    if (method !== 'initialize' || ![400, 404, 405].includes(error.status) || this.#listening) throw error;

    const { SseTransport } = await import('./sse.ts');
    if (id !== undefined && !this.#receiver.awaits(id)) return;
    this.#legacy = new SseTransport(this.#remote, error);
    await this.#legacy.open(this.#receiver);
    await this.#legacy.send(message);
  }

  /** Shakes hands again, once, however many requests find that this session is lost. */
  #renew(lost: Record<string, string>): Promise<void> | undefined {
    if (this.#session === lost) this.#renewing ??= this.#receiver.renew().finally(() => (this.#renewing = undefined));
    return this.#renewing;
  }

  /** Resolves once the stream is open, so that no change after `connect` is missed. */
  async #listen(connecting: AbortSignal): Promise<void> {
    if (connecting.aborted) return;
    const headers = this.#session;
    const tried = new AbortController();
    this.#listening?.abort();
    const { signal } = (this.#listening = new AbortController());
    keepListening({ remote: this.#remote, receiver: this.#receiver, signal, headers }, () => tried.abort())
      .then((lost) => (lost && headers[SESSION_HEADER] ? this.#renew(headers) : undefined))
      .catch((error: Error) => this.#receiver.report(error));
    await pause(PATIENCE_MS, tried.signal);
  }

  #late(what = 'an answer'): Error {
    return this.#remote.broke(`did not take ${what} within ${this.#receiver.timeoutMs} ms`);
  }
}

const JSON_OR_EVENTS = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };

function statelessHeaders({ method = '', params, tool }: Outgoing, { name }: Revision): Record<string, string> {
  const headers: Record<string, string> = { [VERSION_HEADER]: name, 'mcp-method': method };
  for (const [header, value] of mirrored(method, params, tool)) {
    if (value !== undefined) headers[header] = toHeader(String(value));
  }
  return headers;
}
