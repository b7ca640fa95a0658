// The server at the other end of a URL: requests to it with the user's headers, and what its refusals mean.
// Errors name its origin alone, since a path or a query may hold a key.
import { ClosedError, messageOf } from '../../jsonrpc/errors.ts';
import { classify, encode, type Response as RpcResponse } from '../../jsonrpc/messages.ts';
import { textOf } from '../body.ts';
import { HttpError } from '../error.ts';
import { SESSION_HEADER } from '../mirror.ts';

/** How to reach a server over HTTP. */
export interface HttpTransportOptions {
  /** Sent with every request, such as `Authorization`. */
  headers?: Readonly<Record<string, string>> | Iterable<readonly [string, string]>;
  /** Stands in for the global `fetch`: for OAuth, a proxy or a test. */
  fetch?: (url: string, init: RequestInit) => Promise<Response>;
}

/** What a stand-in for `fetch` finds in its `init`, beside the standard members. */
export interface Pausable {
  whilePaused?: <T>(work: () => Promise<T>) => Promise<T>;
}

export interface Init {
  method: string;
  headers: Record<string, string>;
  body?: string;
  signal: AbortSignal;
}

const MAX_REDIRECTS = 5;

export class Remote {
  readonly url: URL;
  whilePaused: Pausable['whilePaused'];
  readonly #headers: Record<string, string> = {};
  readonly #fetch: HttpTransportOptions['fetch'];
  /** The latest that was sent, which is as secret as a key. */
  #sessionId = '';

  constructor(url: string | URL, { headers = {}, fetch }: HttpTransportOptions) {
    if (!/^https?:\/\//i.test(String(url)) || !URL.canParse(String(url))) {
      throw new TypeError('The URL of a server must be whole, and start with http:// or https://');
    }
    this.url = new URL(url);
    if (this.url.username || this.url.password) throw new TypeError('Put credentials in a header, not in the URL');
    for (const [name, value] of Symbol.iterator in headers ? headers : Object.entries(headers)) {
      // The platform's own complaint would quote the value.
      if (!/^[\w!#$%&'*+.^`|~-]+$/.test(name))
        throw new TypeError('The name of a header has a character that HTTP forbids');
      if (typeof value !== 'string' || /[^\t -~\x80-\xff]/.test(value.trim())) {
        throw new TypeError(`The header ${name} must be one line of ASCII text`);
      }
      this.#headers[name.toLowerCase()] = value.trim();
    }
    this.#fetch = fetch;
  }

  /** Follows a redirect only within the origin, so that headers and bodies go nowhere else. */
  async request(init: Init, url = this.url, redirects = 0): Promise<Response> {
    const headers = { ...this.#headers, ...init.headers };
    this.#sessionId = headers[SESSION_HEADER] ?? this.#sessionId;
    let response: Response;
    try {
      init.signal.throwIfAborted();
      const extra = this.#fetch && { whilePaused: this.whilePaused };
      response = await (this.#fetch ?? fetch)(url.href, { ...init, ...extra, headers, redirect: 'manual' });
    } catch (error) {
      if (init.signal.aborted) throw init.signal.reason;
      // A `TypeError` is how `fetch` reports the network. Anything else is the caller's own, such as a failed login.
      if (this.#fetch && error instanceof Error && !(error instanceof TypeError)) throw Object.assign(error, FINAL);
      throw this.broke('could not be reached', error);
    }
    const { status } = response;
    const location = response.headers.get('location');
    if (response.type !== 'opaqueredirect' && !(location && status >= 300 && status < 400)) return response;

    await response.body?.cancel();
    const next = location && URL.canParse(location, url.href) ? new URL(location, url) : undefined;
    const keepsMethod = status === 307 || status === 308 || init.method === 'GET';
    if (next?.origin === url.origin && keepsMethod && redirects < MAX_REDIRECTS) {
      return this.request(init, next, redirects + 1);
    }
    const where = next && next.origin !== url.origin ? `to ${next.origin}` : 'in a way that cannot be followed';
    throw Object.assign(new HttpError(status, `${url.origin} redirects ${where}; use the final URL`), FINAL);
  }

  /** The error for a connection that failed. */
  broke(what: string, cause?: unknown): ClosedError {
    const root = ((cause as Error | undefined)?.cause ?? cause) as { code?: string } | undefined;
    const why = root ? ` (${this.#quote(messageOf(root) || String(root.code))})` : '';
    // Some platforms put the whole URL in their own error.
    const isSafe = [cause, root].map(messageOf).every((text) => this.#redact(text) === text);
    return new ClosedError(`${this.url.origin} ${what}${why}`, isSafe ? { cause } : {});
  }

  /** Reads a response that is no success. Its body may be a JSON-RPC error, which is then given too. */
  async refusal(response: Response, what: string): Promise<{ error: HttpError; text: string; rpc?: RpcResponse }> {
    const { status, headers, url } = response;
    let text = (await textOf(response.body, 65_536).catch(() => '')) ?? '';
    const rpc = errorIn(text);
    const said = rpc?.error?.message ?? (headers.get('content-type')?.startsWith('text/plain') ? text : '');
    if (rpc?.error && (rpc.error.message = this.#redact(said)) !== said)
      text = encode({ id: rpc.id, error: rpc.error });
    const detail = said.trim() && `: ${this.#quote(said, url)}`;
    const message = `${this.url.origin} answered ${what} with status ${status}${detail}`;
    const shown = [...headers].filter(([name]) => name !== 'set-cookie' && name !== SESSION_HEADER);
    const error = new HttpError(status, message, Object.fromEntries(shown));
    return isAboutCredentials(response) ? { error: Object.assign(error, FINAL), text } : { error, text, rpc };
  }

  /** Someone else's words, as one short line that is safe to log. */
  #quote(text: string, url?: string): string {
    return this.#redact(text, url)
      .replace(/[\s\p{Cc}]+/gu, ' ')
      .trim()
      .slice(0, 200);
  }

  /** Takes out every long word of our headers, paths and queries, which a server may quote back. */
  #redact(text: string, url = ''): string {
    const { href, searchParams } = this.url;
    const paths = [href, url].map((whole) => whole.replace(/^\w+:\/\/[^/]*/, ''));
    const own = [...Object.values(this.#headers), this.#sessionId, ...searchParams.values()].join(' ');
    const secrets = [...(own.match(/[^\s;,=]{8,}/g) ?? []), ...(paths.join('/').match(/[^/?&=#]{8,}/g) ?? [])];
    return secrets.reduce((rest, secret) => rest.replaceAll(secret, '…'), text);
  }
}

/** Marks an error that trying the other era would only repeat. */
const FINAL = { final: true };

export const isFinal = (error: unknown): error is Error => error instanceof Error && 'final' in error;

const isAboutCredentials = ({ status, headers }: Response): boolean =>
  status === 401 || (status === 403 && headers.has('www-authenticate'));

function errorIn(text: string): RpcResponse | undefined {
  try {
    const message = classify(JSON.parse(text));
    return message.kind === 'response' && message.error ? message : undefined;
  } catch {
    return undefined;
  }
}

/** Resolves after `ms`, or as soon as the signal aborts. */
export const pause = (ms: number, signal: AbortSignal): Promise<void> =>
  new Promise((resolve) => {
    const done = () => {
      clearTimeout(timer);
      signal.removeEventListener('abort', done);
      resolve();
    };
    const timer = setTimeout(done, signal.aborted ? 0 : Math.min(ms, 2 ** 31 - 1));
    signal.addEventListener('abort', done);
  });
