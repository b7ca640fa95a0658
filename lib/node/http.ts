// baremcp/node/http: the endpoint on `node:http`. It goes straight to Node's objects, because making a `Request` and
// a `Response` costs more than all the rest of a call.
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo, Socket } from 'node:net';
import { setImmediate } from 'node:timers';
import { Endpoint } from '../http/server/endpoint.ts';
import type { HttpOptions, HttpRequest, Sink } from '../http/server/options.ts';
import type { Server } from '../server/server.ts';

/** The value of `httpListener`. */
export interface HttpListener {
  (request: IncomingMessage, response: ServerResponse): void;
  /** Refuses new requests, gives running calls their grace, and ends every stream. */
  close(): Promise<void>;
}

/** Where to listen, and how to behave. */
export interface ServeHttpOptions extends HttpOptions {
  /** Default: any that is free. */
  port?: number;
  /** The address to listen on. Default: `127.0.0.1`. Any other also needs `allowedHosts`. */
  host?: string;
}

/** A server that listens. */
export interface HttpServing {
  /** The URL of the endpoint. */
  readonly url: string;
  /** Stops listening, gives running calls their grace, and closes every connection. */
  close(): Promise<void>;
}

/** Serves both eras of Streamable HTTP, by default on loopback at `/mcp`. Resolves once it listens. */
export async function serveHttp(server: Server, options: ServeHttpOptions = {}): Promise<HttpServing> {
  if (typeof options !== 'object') throw new TypeError('serveHttp takes its port in an object, as in { port: 3000 }');
  const { port = 0, path = '/mcp' } = options;
  // To Node an empty host, as from a blank variable, is every address.
  const host = options.host || '127.0.0.1';
  const listener = httpListener(server, { ...options, path });
  // Longer than a load balancer keeps an idle connection, or it would now and then send on one that is closing.
  const http = createServer({ keepAliveTimeout: 75_000 }, listener);
  const sockets = new Set<Socket>();
  http.on('connection', (socket) => sockets.add(socket.on('close', () => sockets.delete(socket))));
  await once(http.listen(port, host), 'listening');
  return {
    url: `http://${host.includes(':') ? `[${host}]` : host}:${(http.address() as AddressInfo).port}${path}`,
    async close() {
      const closed = new Promise((resolve) => http.close(resolve));
      await listener.close();
      // Last answers may still be on their way out, though not for ever.
      for (const socket of sockets) socket.destroySoon();
      const timer = setTimeout(() => http.closeAllConnections(), options.graceMs ?? 3000);
      await closed;
      clearTimeout(timer);
    },
  };
}

/** Makes a listener for `http.createServer`, or for a route in Express, with or without a body parser before it. */
export function httpListener(server: Server, options: HttpOptions = {}): HttpListener {
  const endpoint = new Endpoint(server, options);
  const listener = (request: IncomingMessage, response: ServerResponse) =>
    endpoint.handle(plain(request), sinkFor(response));
  return Object.assign(listener, { close: () => endpoint.close().then(endAll) });
}

/** Express takes a mount point off `url`, and keeps the whole in `originalUrl`. */
function plain(request: IncomingMessage & { originalUrl?: string; body?: unknown }): HttpRequest {
  const { method = '', headers, originalUrl, url = '', body } = request;
  return {
    method,
    url: originalUrl ?? url,
    header: (name) => headers[name] as string | undefined,
    read: (maxBytes) =>
      new Promise((resolve) => {
        // A body parser has been here first.
        if (request.readableEnded) {
          const text = typeof body === 'string' || Buffer.isBuffer(body) ? String(body) : (JSON.stringify(body) ?? '');
          return resolve(Buffer.byteLength(text) > maxBytes ? undefined : text);
        }
        let chunks: Buffer[] = [];
        let bytes = 0;
        // Past the limit the rest is read and dropped, so that the client gets to see the refusal.
        request.on('data', (chunk: Buffer) => {
          if ((bytes += chunk.length) <= maxBytes) return void chunks.push(chunk);
          chunks = [];
          resolve(undefined);
        });
        request.on('end', () => resolve(((chunks.length === 1 && chunks[0]) || Buffer.concat(chunks)).toString()));
      }),
  };
}

/** The answers of one turn go out back to back. Writing each between two requests costs a fifth more CPU per call. */
const ending = /* @__PURE__ */ new Map<ServerResponse, string>();

function endAll(): void {
  const ready = [...ending];
  ending.clear();
  for (const [response, body] of ready) if (!response.writableEnded) response.end(body);
}

function sinkFor(response: ServerResponse): Sink {
  const headers: Record<string, string> = {};
  return {
    headers,
    send(status, body = '') {
      if (status !== 204) headers['content-length'] = String(Buffer.byteLength(body));
      if (ending.size === 0) setImmediate(endAll);
      ending.set(response.writeHead(status, headers), body);
    },
    open: () => response.writeHead(200, headers),
    write: (text) => response.write(text),
    end: () => response.end(),
    abort: () => response.destroy(),
    queued: () => response.writableLength,
    onClose: (listener) => (response.destroyed ? listener() : response.on('close', listener)),
  };
}
