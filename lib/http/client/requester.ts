// The HTTP requests of a client, for either transport. Each one carries the user's headers, follows redirects only
// within the server's origin, and has its failure turned into an error. Errors name the origin alone, since a path or a
// query may hold a key.
import type { Receiver } from '../../client/transport.ts';
import { toError } from '../../client/callbacks.ts';
import { BrokenOffError } from '../../client/repeatable.ts';
import { until } from '../../client/signals.ts';
import { classifyTolerantly } from '../../client/tolerant-decoder.ts';
import { ClosedError, LimitError, ProtocolError, RpcError, TimeoutError } from '../../jsonrpc/errors.ts';
import { encode, type Response as RpcResponse } from '../../jsonrpc/messages.ts';
import { parseJsonOrText } from '../../protocol/json.ts';
import { textOf } from '../body.ts';
import { HttpError } from '../error.ts';
import { SESSION_HEADER } from '../mcp-headers.ts';
import { quoteRedacted, redact } from '../redact.ts';
import { checkedHeaders, checkedUrl, checkTransportOptions, type HttpTransportOptions } from './options.ts';
import { platformSend } from './platform.ts';
import { nativeSignal } from './post-signal.ts';
import { discardBody, fetchInit, type HttpRequestInit, type HttpResponse } from './response.ts';

/** What the user's own `fetch` finds in its `init`, beside the standard members. */
export interface PausableInit {
  /** Runs `work`, such as a user's login, with the timeouts of all requests stopped. */
  whilePaused?: <T>(work: () => Promise<T>) => Promise<T>;
  /** Tells the client's `onError` of a fault that fails no request. */
  onError?: (error: Error) => void;
}

/** A response whose status is an error, once it has been read. */
export interface Refusal {
  error: HttpError;
  text: string;
  /** The body, if it is a JSON-RPC error. */
  rpc?: RpcResponse;
}

/** The codes with which Node reports a connection that was made, and then lost. */
const BROKEN_CONNECTION = ['ECONNRESET', 'EPIPE', 'UND_ERR_SOCKET'];

/** Sends requests to one server. */
export class HttpRequester {
  readonly url: URL;
  readonly maxResumeAttempts: number;
  readonly #maxRedirects: number;
  #clientHooks: PausableInit = {};
  readonly #headers: Record<string, string>;
  readonly #fetch: HttpTransportOptions['fetch'];
  /** The last two session ids that were sent. They are as secret as keys, so they are kept out of errors too. */
  #sessionIds: string[] = [];

  constructor(url: string | URL, options: HttpTransportOptions) {
    checkTransportOptions(options);
    this.url = checkedUrl(url);
    this.#headers = checkedHeaders(options.headers);
    this.#fetch = options.fetch;
    this.#maxRedirects = options.maxRedirects ?? 5;
    this.maxResumeAttempts = options.maxResumeAttempts ?? 3;
  }

  /** @internal Lets the user's `fetch` stop this client's timeouts, and report to its `onError`. */
  pauseThrough(client: Pick<Receiver, 'whilePaused' | 'report'>): void {
    this.#clientHooks = { whilePaused: (work) => client.whilePaused(work), onError: (error) => client.report(error) };
  }

  /** Follows a redirect only within the origin, so that headers and bodies go nowhere else. */
  async request(init: HttpRequestInit, url = this.url, redirects = 0): Promise<HttpResponse> {
    const { method, signal } = init;
    // In Node 20, an object that starts with a spread and then grows is many times slower to make.
    const headers: Record<string, string> = Object.assign({}, this.#headers, init.headers);
    const sessionId = headers[SESSION_HEADER];
    if (sessionId && !this.#sessionIds.includes(sessionId))
      this.#sessionIds = [...this.#sessionIds.slice(-1), sessionId];
    let response: HttpResponse;
    try {
      if (signal.aborted) throw signal.reason;
      response = await this.#send(url, { ...init, headers });
    } catch (error) {
      if (signal.aborted) throw signal.reason;
      // A `TypeError` is how `fetch` reports the network. Anything else is the caller's own, such as a failed login.
      if (this.#fetch && error instanceof Error && !(error instanceof TypeError)) throw error;
      const mayHaveRun = method === 'POST' && BROKEN_CONNECTION.includes(rootOf(error)?.code ?? '');
      throw mayHaveRun
        ? this.brokenOffError('before answering a request', error)
        : this.connectionError('could not be reached', error);
    }
    const { status } = response;
    const location = response.headers.get('location');
    if (response.type !== 'opaqueredirect' && !(location && isRedirect(status))) return response;

    discardBody(response);
    const next = location && URL.canParse(location, url.href) ? new URL(location, url) : undefined;
    const keepsMethod = status === 307 || status === 308 || method === 'GET';
    if (next?.origin === url.origin && keepsMethod && redirects < this.#maxRedirects) {
      return this.request(init, next, redirects + 1);
    }
    const where = next && next.origin !== url.origin ? `to ${next.origin}` : 'in a way that cannot be followed';
    throw new HttpError(status, `${url.origin} redirects ${where}; use the final URL`);
  }

  /** The error for a connection that failed. `what` follows the origin, as in "could not be reached". */
  connectionError(what: string, cause?: unknown, ErrorClass = ClosedError): ClosedError {
    const root = rootOf(cause);
    const secrets = this.#secrets();
    const why = root ? ` (${quoteRedacted(toError(root).message || String(root.code), secrets)})` : '';
    // Some platforms put the whole URL in their own error.
    const isSafe = [cause, root].map((each) => toError(each).message).every((text) => redact(text, secrets) === text);
    return new ErrorClass(`${this.url.origin} ${what}${why}`, isSafe ? { cause } : {});
  }

  /** The error for an exchange that broke off after its request had left. `when` is as in "while answering ping". */
  brokenOffError(when: string, cause: unknown): ClosedError {
    return this.connectionError(`broke off ${when}, which may or may not have run`, cause, BrokenOffError);
  }

  /**
   * Reads a response whose status is an error; `what` names the request. If the body is a JSON-RPC error it is given
   * as `rpc`, unless the refusal is about credentials: the caller must then see the status and the challenge.
   */
  async readRefusal(response: HttpResponse, what: string): Promise<Refusal> {
    const { status, headers, url } = response;
    let text = (await textOf(response.body, 65_536).catch(() => '')) ?? '';
    const decoded = classifyTolerantly(parseJsonOrText(text));
    const rpc = decoded.kind === 'response' && decoded.error ? decoded : undefined;
    const said = rpc?.error?.message ?? (headers.get('content-type')?.startsWith('text/plain') ? text : '');
    if (rpc?.error) {
      rpc.error.message = redact(said, this.#secrets());
      if (rpc.error.message !== said) text = encode({ id: rpc.id, error: rpc.error });
    }
    const detail = said.trim() && `: ${quoteRedacted(said, this.#secrets(url))}`;
    const message = `${this.url.origin} answered ${what} with status ${status}${detail}`;
    const shown = [...headers].filter(([name]) => name !== 'set-cookie' && name !== SESSION_HEADER);
    const error = new HttpError(status, message, Object.fromEntries(shown));
    return isAboutCredentials(error) ? { error, text } : { error, text, rpc };
  }

  #send(url: URL, init: HttpRequestInit): Promise<HttpResponse> {
    const fetch = this.#fetch;
    if (!fetch) return platformSend(url, init);
    // The user's `fetch` may ignore its signal.
    const signal = nativeSignal(init.signal);
    return until(signal, fetch(url.href, { ...init, ...fetchInit(init), signal, ...this.#clientHooks }));
  }

  /** Every long word of our headers, paths and queries. */
  #secrets(url = ''): string[] {
    const { href, searchParams } = this.url;
    const paths = [href, url].map((whole) => whole.replace(/^\w+:\/\/[^/]*/, ''));
    const own = [...Object.values(this.#headers), ...this.#sessionIds, ...searchParams.values()].join(' ');
    return [...(own.match(/[^\s;,=]{8,}/g) ?? []), ...(paths.join('/').match(/[^/?&=#]{8,}/g) ?? [])];
  }
}

/** Whether trying again would only repeat an error: a refusal of credentials, a redirect, or a failed login. */
export function isFinal(error: unknown): boolean {
  if (error instanceof HttpError) return isAboutCredentials(error) || isRedirect(error.status);
  // An error of any other class was thrown by the user's own `fetch`, as when a login fails.
  return ![ClosedError, LimitError, ProtocolError, RpcError, TimeoutError].some((kind) => error instanceof kind);
}

/** `fetch` wraps the error of the network in one of its own. */
const rootOf = (error: unknown) => ((error as Error | undefined)?.cause ?? error) as { code?: string } | undefined;

const isAboutCredentials = ({ status, headers }: HttpError): boolean =>
  status === 401 || (status === 403 && 'www-authenticate' in headers);

/** A browser hides a redirect behind the status 0. */
const isRedirect = (status: number): boolean => status === 0 || (status >= 300 && status < 400);
