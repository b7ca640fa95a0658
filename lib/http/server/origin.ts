// Which pages may reach the server. A page on any site can make a browser call loopback, and by DNS rebinding can
// even pass for the same origin; it cannot choose `Host` or `Origin`, so both are checked.
import { HttpError } from '../error.ts';
import { isLoopback } from '../loopback.ts';
import type { HttpOptions, HttpRequest, Sink } from './options.ts';

/** Throws unless the request may come in, and adds the CORS headers that a listed origin needs. */
export function checkOrigin(request: HttpRequest, { headers }: Sink, options: HttpOptions): void {
  const { allowedHosts = [], allowedOrigins = [] } = options;
  const host = request.header('host')?.toLowerCase() ?? '';
  const isOurs =
    isLoopback({ host }) || allowedHosts.some((name) => [host, host.replace(/:\d+$/, '')].includes(name.toLowerCase()));
  if (!isOurs && !allowedHosts.includes('*')) throw new HttpError(403, 'This Host is not in allowedHosts');

  const origin = request.header('origin');
  if (origin === undefined) return;
  if (allowedOrigins.some((listed) => listed === '*' || listed.toLowerCase().replace(/\/$/, '') === origin)) {
    headers.vary = 'origin';
    headers['access-control-allow-origin'] = origin;
    headers['access-control-expose-headers'] = 'mcp-session-id, www-authenticate';
    if (request.method !== 'OPTIONS') return;
    headers['access-control-allow-methods'] = 'GET, POST, DELETE';
    headers['access-control-allow-headers'] = request.header('access-control-request-headers') ?? '';
    headers['access-control-max-age'] = '600';
  } else if (!isOurs || origin.replace(/^https?:\/\//, '') !== host) {
    throw new HttpError(403, 'This Origin is not in allowedOrigins');
  }
}
