// A login for a program with no web address. It listens on a port of this machine, and gives that as its redirect URI,
// so the user's browser brings the code back there. Any page or process can reach that port, so only a request with
// this login's `state` is heeded.
// https://www.rfc-editor.org/rfc/rfc8252#section-7.3
import { once } from 'node:events';
import { createServer, type RequestListener, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { ADVICE } from '../../auth/client/exceptions.ts';
import { oauthFetch } from '../../auth/client/fetch.ts';
import { authorizationCode } from '../../auth/client/grants.ts';
import type { OAuthOptions } from '../../auth/client/options.ts';
import type { TokenStore } from '../../auth/client/store.ts';
import { AuthError, type FetchFunction } from '../../auth/web.ts';
import { until } from '../../client/signals.ts';
import { LONGEST_TIMER_MS } from '../../jsonrpc/platform.ts';

/** How to log in through a browser on this machine. */
export interface LoopbackOptions extends Omit<OAuthOptions, 'grant'> {
  /** Where the tokens go, such as `tokenFile()`. */
  store: TokenStore;
  /** Shows the user this URL, or opens it for them. */
  open(url: string): unknown;
  /** The port of the redirect URI, `http://127.0.0.1:PORT/callback`. Default: any that is free. */
  port?: number;
  /** The host of the redirect URI, for an issuer that wants another. Default: `127.0.0.1`. */
  redirectHost?: '127.0.0.1' | 'localhost' | '[::1]';
  /** The path of the redirect URI. Default: `/callback`. */
  redirectPath?: string;
  /** How long the user has. Default: 300,000. */
  timeoutMs?: number;
  signal?: AbortSignal;
}

/** Logs in to a server, and resolves once its tokens are in the store. */
export async function loopbackLogin(url: string | URL, options: LoopbackOptions): Promise<void> {
  if (!options?.store) {
    throw new TypeError('loopbackLogin needs a store, or its tokens would be lost, as in { store: tokenFile(), open }');
  }
  if (typeof options.open !== 'function') {
    throw new TypeError('loopbackLogin needs "open" to show the login page, as in open: (url) => console.error(url)');
  }
  const { port = 0, timeoutMs = 300_000, signal = new AbortController().signal, fetch: send = fetch } = options;
  const { redirectHost = '127.0.0.1', redirectPath = '/callback' } = options;
  if (!isRedirectHost(redirectHost)) throw new TypeError('"redirectHost" must be "127.0.0.1", "localhost" or "[::1]"');
  if (!isRedirectPath(redirectPath)) throw new TypeError('"redirectPath" must be a plain path, such as "/callback"');
  let awaited: { state: string | null; resolve(redirect: URL): void } | undefined;
  let redirectUri = '';
  const listeners = await listen(redirectHost, port, ({ method, url: path = '' }, response) => {
    // Only the query is parsed, since a stray request's path may be no valid URL.
    const redirect = new URL(`?${path.replace(/^[^?]*\??/, '')}`, redirectUri);
    const isCallback = method === 'GET' && path.startsWith(`${redirectPath}?`);
    const waiter = isCallback && awaited?.state === redirect.searchParams.get('state') ? awaited : undefined;
    if (waiter) awaited = undefined;
    // The end of the login closes this connection, so the login goes on only once the page has been sent.
    response.on('close', () => waiter?.resolve(redirect));
    response.writeHead(waiter ? 200 : 404, PAGE_HEADERS);
    response.end(waiter ? 'You can close this page, and go back to the program.\n' : 'No login waits for this.\n');
  });
  redirectUri = `http://${redirectHost}:${portOf(listeners[0])}${redirectPath}`;

  let timer: NodeJS.Timeout | undefined;
  let abort = () => {};
  const visit = (page: string) =>
    new Promise<URL>((resolve, reject) => {
      signal.throwIfAborted();
      awaited = { state: new URL(page).searchParams.get('state'), resolve };
      const fault = `The login was not finished within its timeout of ${timeoutMs} ms`;
      const late = () => reject(new AuthError(`${fault}; ${ADVICE.redirect}`));
      timer = setTimeout(late, Math.min(timeoutMs, LONGEST_TIMER_MS));
      signal.addEventListener('abort', (abort = () => reject(signal.reason)));
      Promise.resolve(options.open(page)).catch(reject);
    });
  const abortable: FetchFunction = (to, init) =>
    send(to, { ...init, signal: AbortSignal.any([signal, init.signal ?? signal]) });
  try {
    const grant = authorizationCode({ redirectUri, visit });
    await until(signal, oauthFetch(url, { ...options, fetch: abortable, grant }).login());
  } catch (error) {
    throw signal.aborted ? signal.reason : error;
  } finally {
    clearTimeout(timer);
    signal.removeEventListener('abort', abort);
    for (const listener of listeners) listener.close().closeAllConnections();
  }
}

/** Whether the redirect can be taken at this host. */
export const isRedirectHost = (host: unknown): boolean => ['127.0.0.1', 'localhost', '[::1]'].includes(host as string);

/** Whether this is a path that a browser sends back just as it is written. */
export const isRedirectPath = (path: unknown): boolean =>
  typeof path === 'string' && path.startsWith('/') && new URL(`http://localhost${path}`).pathname === path;

/** A browser may take `localhost` for either loopback address, so both are held, or another program could get the code. */
async function listen(host: string, port: number, onRequest: RequestListener): Promise<[Server, ...Server[]]> {
  const listenAt = async (address: string, at: number) => {
    const listener = createServer(onRequest).listen(at, address);
    await once(listener, 'listening').catch((cause: NodeJS.ErrnoException) => {
      throw new Error(`Port ${at} cannot take the redirect (${cause.code}); free it, or choose another`, { cause });
    });
    return listener;
  };
  const first = await listenAt(host === '[::1]' ? '::1' : '127.0.0.1', port);
  if (host !== 'localhost') return [first];
  try {
    return [first, await listenAt('::1', portOf(first))];
  } catch (error) {
    // Any other failure means a machine without IPv6.
    if (((error as Error).cause as NodeJS.ErrnoException).code !== 'EADDRINUSE') return [first];
    first.close();
    throw error;
  }
}

const portOf = (listener: Server): number => (listener.address() as AddressInfo).port;

const PAGE_HEADERS = { 'content-type': 'text/plain; charset=utf-8', 'cache-control': 'no-store', connection: 'close' };
