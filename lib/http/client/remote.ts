// The server at the other end of a URL: requests to it with the user's headers, and what its refusals mean.
// Errors name its origin alone, since a path or a query may hold a key.
import { ClosedError, messageOf } from '../../jsonrpc/errors.ts';
import { classify, type Response as RpcResponse } from '../../jsonrpc/messages.ts';
import { textOf } from '../body.ts';
import { HttpError } from '../error.ts';

/** How to reach a server over HTTP. */
export interface HttpTransportOptions {
  /** Sent with every request, such as `Authorization`. */
  headers?: Readonly<Record<string, string>>;
  /** Stands in for the global `fetch`: for OAuth, a proxy or a test. */
  fetch?: (url: string, init: RequestInit) => Promise<Response>;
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
  readonly #headers: Record<string, string> = {};
  readonly #fetch: HttpTransportOptions['fetch'];

  constructor(url: string | URL, { headers = {}, fetch }: HttpTransportOptions) {
    if (!/^https?:\/\//i.test(String(url)) || !URL.canParse(String(url))) {
      throw new TypeError('The URL of a server must be whole, and start with http:// or https://');
    }
    this.url = new URL(url);
    if (this.url.username || this.url.password) throw new TypeError('Put credentials in a header, not in the URL');
    for (const [name, value] of Object.entries(headers)) {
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
    const response = await (this.#fetch ?? fetch)(url.href, { ...init, headers, redirect: 'manual' }).catch(
      (error: unknown) => {
        // A `TypeError` is how `fetch` reports the network. Anything else is the caller's own, such as a failed login.
        throw error instanceof TypeError
          ? this.broke('could not be reached', error)
          : Object.assign(error as Error, FINAL);
      },
    );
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
    return new ClosedError(`${this.url.origin} ${what}${root ? ` (${messageOf(root) || root.code})` : ''}`, { cause });
  }

  /** Reads a response that is no success. Its body may be a JSON-RPC error, which is then given too. */
  async refusal(response: Response, what: string): Promise<{ error: HttpError; text: string; rpc?: RpcResponse }> {
    const { status, headers } = response;
    const text = (await textOf(response.body, 65_536).catch(() => '')) ?? '';
    const rpc = errorIn(text);
    const isPlain = headers.get('content-type')?.startsWith('text/plain');
    // A server that quotes our credentials back must not get them into a log.
    const secrets = Object.values(this.#headers).flatMap((value) => value.match(/\S{8,}/g) ?? []);
    const said = secrets.reduce(
      (rest, secret) => rest.replaceAll(secret, '…'),
      rpc?.error?.message ?? (isPlain ? text : ''),
    );
    const detail = said.trim() && `: ${said.trim().slice(0, 200)}`;
    const message = `${this.url.origin} answered ${what} with status ${status}${detail}`;
    const error = new HttpError(status, message, Object.fromEntries(headers));
    return isAboutCredentials(response) ? { error: Object.assign(error, FINAL), text } : { error, text, rpc };
  }
}

/** Marks an error that trying the other era would only repeat. */
const FINAL = { final: true };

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
