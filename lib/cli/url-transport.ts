// Reaching a server by its URL, with the tokens that `baremcp login` has saved for it.
import type { Target } from '../check/wire.ts';
import type { Transport } from '../client/transport.ts';
import { httpTransport } from '../http/client/transport.ts';
import { messageOf } from '../jsonrpc/errors.ts';
import { advisingFetch, savedFor } from '../node/auth/saved-tokens.ts';
import type { HttpTargetOptions } from '../node/check/http-wire.ts';
import { UsageError } from './command.ts';
import { warn } from './terminal.ts';
import { headersIn } from './url.ts';

export function urlTransport(url: string, lines: string[]): Transport {
  try {
    return httpTransport(url.trim(), { headers: headersIn(lines) });
  } catch (error) {
    throw new UsageError(messageOf(error).replace(/^[A-Z]/, (first) => first.toLowerCase()));
  }
}

/** The same, with the tokens that are saved for it. */
export async function loggedInTransport(url: string, lines: string[]): Promise<Transport> {
  const plain = urlTransport(url, lines);
  const headers = Object.entries(headersIn(lines));
  const saved = await savedFor(url.trim(), headers);
  return saved ? httpTransport(url.trim(), { headers, fetch: advisingFetch(saved) }) : plain;
}

/** For work that sends its own text. To such work a refusal is one more response, so advice on it is a warning. */
export async function loggedInTarget(
  { url, headers }: { url: string; headers: [string, string][] },
  options?: HttpTargetOptions,
): Promise<Target> {
  const { httpTarget } = await import('../node/check/http-wire.ts');
  const saved = await savedFor(url, headers, undefined, (error) => warn(error.message));
  const told = new Set<string>();
  const hear = (response: Response) => {
    const advice = saved?.advise(response);
    if (advice && !told.has(advice)) warn(`the server answered with status ${response.status}; ${advice}`);
    if (advice) told.add(advice);
    return response;
  };
  const send = saved?.fetch;
  const fetch: HttpTargetOptions['fetch'] = send && ((to, init = {}) => send((to as URL).href, init).then(hear));
  const target = httpTarget(url, { ...options, headers: Object.fromEntries(headers), fetch });
  // A check leaves the token out of some requests on purpose, and those do not pass through `fetch`.
  if (send) return target;
  const dial: Target['dial'] = (onEvent) =>
    target.dial((...heard) => {
      if (heard[0].http?.status === 401) hear(new Response(null, { status: 401 }));
      onEvent(...heard);
    });
  return { ...target, dial };
}
