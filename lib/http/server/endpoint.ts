// The MCP endpoint: the one URL of Streamable HTTP. It serves both eras, and knows no particular HTTP API. A POST
// brings a message; in the handshake era a GET also opens a stream, and a DELETE ends a session. Every request takes
// one path: check Host and Origin → authenticate → read the message → find its era → serve it there.
// https://modelcontextprotocol.io/specification/2026-07-28/basic/transports/streamable-http
import { INTERNAL_ERROR, INVALID_REQUEST } from '../../jsonrpc/errors.ts';
import { encode, type Message } from '../../jsonrpc/messages.ts';
import { MARCH_2025, revisionNamed } from '../../protocol/revisions.ts';
import { Connection } from '../../server/connection.ts';
import type { Environment } from '../../server/environment.ts';
import { expectServer } from '../../server/mistakes.ts';
import type { Server } from '../../server/server.ts';
import { definitionOf, type ToolFeature } from '../../server/prepared-tool.ts';
import { HttpError } from '../error.ts';
import { SESSION_HEADER, VERSION_HEADER } from '../mcp-headers.ts';
import { sealingCodec } from '../../web/seal.ts';
import { markedParams } from '../param-headers.ts';
import { Admission } from './admission.ts';
import { ByteBudget } from './budget.ts';
import { isInitialize, isStateless } from './era.ts';
import { checkHttpOptions, type HttpLimits, type HttpOptions, limitsOf } from './options.ts';
import { checkOrigin } from './origin.ts';
import { abandon, handshakeStatus, type RequestContext, respond } from './post.ts';
import { expectPrincipal } from './principal.ts';
import { acceptsEvents, acceptsJson, type HttpRequest, readMessage } from './request.ts';
import { type ResponseAdapter, ResponseWriter } from './response.ts';
import { SessionRegistry } from './sessions.ts';
import { serveStateless } from './stateless.ts';
import { backgroundTimer, type Timer, withDeadline } from './timers.ts';

/** Serves one server over HTTP, behind an adapter for `node:http` or for the Fetch API. */
export class McpEndpoint {
  readonly #server: Server;
  readonly #options: HttpOptions;
  readonly #limits: HttpLimits;
  readonly #environment: Environment;
  readonly #sessions: SessionRegistry;
  readonly #arrivingBudget: ByteBudget;
  readonly #outputBudget: ByteBudget;
  /** The requests that are not yet served or refused, each with a promise of that. */
  readonly #admissions = new Map<Admission, Promise<void>>();
  /** The connections that last for one request, while it runs. */
  readonly #running = new Set<Connection>();
  #closing?: Promise<void>;

  /** Throws at once if an option or a tool's `x-mcp-header` is unusable. */
  constructor(server: Server, options: HttpOptions) {
    expectServer(server);
    checkHttpOptions(options);
    const stateCodec = sealingCodec(options);
    for (const tool of server.features<ToolFeature>('tool').values()) markedParams(definitionOf(tool));
    this.#server = server;
    this.#options = options;
    this.#limits = limitsOf(options, server.options.maxMessageBytes);
    this.#arrivingBudget = new ByteBudget(this.#limits.maxArrivingBytes);
    this.#outputBudget = new ByteBudget(this.#limits.maxTotalQueuedBytes);
    this.#environment = { timers: globalThis, stateCodec: () => stateCodec };
    this.#sessions = new SessionRegistry(server, this.#limits, this.#environment);
  }

  /** Answers one request, whatever goes wrong. */
  handle(request: HttpRequest, adapter: ResponseAdapter): void {
    const response = new ResponseWriter(adapter, this.#limits, this.#outputBudget);
    const admission = new Admission(this.#arrivingBudget, this.#limits.authTimeoutMs);
    const forget = () => {
      this.#admissions.delete(admission);
      admission.end();
    };
    const handled = this.#serve(request, response, admission).then(forget, (error: unknown) => {
      forget();
      this.#refuse(response, error);
    });
    this.#admissions.set(admission, handled);
  }

  /** Refuses new requests, gives running calls their grace, and ends every stream. */
  close(): Promise<void> {
    return (this.#closing ??= this.#shutDown());
  }

  async #serve(request: HttpRequest, response: ResponseWriter, admission: Admission): Promise<void> {
    const { auth, sse, path } = this.#options;
    checkOrigin(request, response, this.#options);
    if (this.#closing) throw closingError();
    if (request.method === 'OPTIONS') return response.send(204);
    if (request.url !== path) {
      const [pathname = ''] = request.url.split('?');
      const document =
        request.method === 'GET' && (await admission.waitForAuth('documentAt', auth?.documentAt?.(pathname)));
      if (document) return response.send(200, JSON.stringify(document));
      if (path && pathname !== path && pathname !== `${path}/`) throw new HttpError(404, `MCP is served at ${path}`);
    }
    const principal = auth
      ? expectPrincipal(await admission.waitForAuth('authenticate', auth.authenticate(request)))
      : undefined;

    const message = request.method === 'POST' ? await readMessage(request, this.#server.options, admission) : undefined;
    if (auth?.authorize && principal) {
      for (const one of [message].flat()) {
        if (one?.kind === 'request') await admission.waitForAuth('authorize', auth.authorize(principal, one));
      }
    }
    if (this.#closing) throw closingError();
    this.#sessions.expire();
    const context = { request, response, principal };
    if (sse?.serve(context, message, this.#sessions)) return;
    if (message) this.#post(context, message);
    else this.#getOrDelete(context);
  }

  #refuse(response: ResponseWriter, error: unknown): void {
    if (!isHttpError(error)) this.#server.report(error);
    try {
      // The caller gets the status and the message. What lies behind them is for the server's owner.
      if (isHttpError(error) && error.cause) this.#server.report(error.cause);
      const { status, message, headers } = isHttpError(error) ? error : new HttpError(500, 'Internal error');
      // A challenge may quote what the caller sent, so whatever a header cannot carry is replaced.
      for (const [name, value] of Object.entries(headers)) response.setHeader(name, value.replace(/[^ -~]/g, '?'));
      response.send(status, encode({ error: { code: status < 500 ? INVALID_REQUEST : INTERNAL_ERROR, message } }));
    } catch (failure) {
      // The user's `HttpError` has a status or a header name that HTTP forbids, or a middleware has answered first.
      this.#server.report(failure);
      response.abort();
    }
  }

  #post(context: RequestContext, message: Message | Message[]): void {
    const { request } = context;
    if (!acceptsJson(request) && !acceptsEvents(request)) {
      throw new HttpError(406, 'Accept application/json and text/event-stream');
    }
    if (isStateless(request, message)) return this.#postStateless(context, message);
    // An invalid message that names no session is told what is wrong with it, rather than to send initialize.
    const isInvalidAndSessionless = 'kind' in message && message.kind === 'invalid' && !request.header(SESSION_HEADER);
    if (isInvalidAndSessionless || this.#options.sessions === false) this.#postSessionless(context, message);
    else this.#sessions.post(context, message);
  }

  #postStateless(context: RequestContext, message: Message | Message[]): void {
    const { response } = context;
    const connection = new Connection(this.#server, this.#environment);
    serveStateless(context, message, connection);
    if (connection.isIdle) return connection.end();
    // In this era a client cancels a request by closing its response.
    if (response.closed) return connection.close();
    this.#running.add(connection);
    response.onClosed((broken) => {
      this.#running.delete(connection);
      if (broken) connection.close();
      else connection.end();
    });
  }

  /**
   * The handshake era, with no session to remember the handshake. Only the header tells the revision, and the
   * capabilities leave out whatever would outlast a request: `listChanged`, `subscribe` and `logging`.
   */
  #postSessionless(context: RequestContext, message: Message | Message[]): void {
    const { tools, prompts, resources, ...others } = this.#server.capabilities;
    const capabilities = { ...others, tools: tools && {}, prompts: prompts && {}, resources: resources && {} };
    const connection = new Connection(this.#server, { capabilities: { ...capabilities, logging: undefined } });
    const revision = revisionNamed(context.request.header(VERSION_HEADER)) ?? MARCH_2025;
    if (!isInitialize(message)) connection.rememberPeer({ revision, capabilities: {} });
    // The call outlives a client that leaves, for as long as a session would. So it is remembered until its answer.
    let timer: Timer | undefined;
    this.#running.add(connection);
    context.response.onClosed((broken) => {
      if (broken && !connection.isIdle) timer = backgroundTimer(() => connection.close(), this.#limits.sessionIdleMs);
    });
    const onEnd = () => {
      clearTimeout(timer);
      this.#running.delete(connection);
      connection.end();
    };
    respond(context, message, connection, { statusOf: handshakeStatus, onEnd });
  }

  #getOrDelete(context: RequestContext): void {
    const { request, response } = context;
    const revision = revisionNamed(request.header(VERSION_HEADER) ?? MARCH_2025.name);
    if (!revision) throw new HttpError(400, 'Unsupported protocol version');
    const hasSessions = revision.handshake && this.#options.sessions !== false;
    if (!hasSessions || (request.method !== 'GET' && request.method !== 'DELETE')) {
      throw new HttpError(405, 'Method not allowed', { allow: hasSessions ? 'GET, POST, DELETE' : 'POST' });
    }
    const session = this.#sessions.find(context);
    if (request.method === 'DELETE') {
      this.#sessions.close(session);
      response.send(200);
    } else if (acceptsEvents(request)) session.listen(response, request.header('last-event-id'));
    else throw new HttpError(406, 'Accept text/event-stream');
  }

  async #shutDown(): Promise<void> {
    for (const admission of this.#admissions.keys()) admission.refuse(closingError());
    const sessions = this.#sessions.all();
    const connections = [...this.#running, ...sessions.map(({ connection }) => connection)];
    const answered = Promise.all(connections.map((one) => new Promise<void>((resolve) => one.end(resolve))));
    await withDeadline(answered, this.#limits.graceMs, () => {
      for (const one of connections) abandon(one, 'The server closed (graceMs)');
    });
    for (const session of sessions) this.#sessions.close(session);
    await Promise.all(this.#admissions.values());
  }
}

const closingError = (): HttpError => new HttpError(503, 'The server is closing', { connection: 'close' });

/** The user's code may throw anything, even a proxy on which `instanceof` throws. */
function isHttpError(error: unknown): error is HttpError {
  try {
    return error instanceof HttpError;
  } catch {
    return false;
  }
}
