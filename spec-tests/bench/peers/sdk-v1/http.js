// One server per session and JSON responses on bare node:http, which avoids per-request setup.
import { randomUUID } from 'node:crypto';
import http from 'node:http';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { createServer } from './server.js';

const sessions = new Map();

async function newTransport() {
  const transport = new StreamableHTTPServerTransport({
    enableJsonResponse: true,
    sessionIdGenerator: randomUUID,
    onsessioninitialized: (id) => void sessions.set(id, transport),
    onsessionclosed: (id) => void sessions.delete(id),
  });
  await createServer().connect(transport);
  return transport;
}

async function serve(request, response) {
  const id = request.headers['mcp-session-id'];
  const transport = id ? sessions.get(id) : await newTransport();
  if (transport) await transport.handleRequest(request, response);
  else response.writeHead(404).end();
}

export const listen = (port) => http.createServer(serve).listen(port, '127.0.0.1');
