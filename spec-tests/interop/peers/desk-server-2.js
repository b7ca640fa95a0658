// The tools of desk.js on the official SDK 2, in both eras. Usage: desk-server-2.js [--http PORT]
// Over HTTP it prints its URL. A handshake gets a session, without which this SDK can ask and announce nothing.
import { randomUUID } from 'node:crypto';
import { createServer } from 'node:http';
import { parseArgs } from 'node:util';
import { localhostHostValidation, localhostOriginValidation, toNodeHandler } from '@modelcontextprotocol/node';
import {
  acceptedContent,
  createMcpHandler,
  inputRequired,
  isLegacyRequest,
  McpServer,
  WebStandardStreamableHTTPServerTransport,
} from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { z } from 'zod';

const TEXT = z.object({ text: z.string() });
const say = (text) => ({ content: [{ type: 'text', text }] });
let cancelled = 0;

function desk(announce = (server) => server.sendToolListChanged()) {
  const server = new McpServer({ name: 'desk-2', version: '1.0.0' });
  const tool = (name, handler) => server.registerTool(name, {}, ({ mcpReq }) => handler(mcpReq));
  const progress = ({ notify, _meta }, params) =>
    notify({ method: 'notifications/progress', params: { progressToken: _meta.progressToken, ...params } });

  server.registerTool('echo', { inputSchema: TEXT }, ({ text }) => say(text));
  tool('count', async (request) => {
    for (const step of [1, 2, 3]) await progress(request, { progress: step, total: 3 });
    return say('counted');
  });
  tool('ask', ({ inputResponses }) => {
    const answer = acceptedContent(inputResponses, 'who');
    if (answer) return say(`Hello, ${String(answer.text)}`);
    return inputRequired({ inputRequests: { who: inputRequired.elicit({ message: 'Who?', requestedSchema: TEXT }) } });
  });
  tool('announce', () => {
    announce(server);
    return say('announced');
  });
  tool('wait', async (request) => {
    const aborted = new Promise((resolve) => request.signal.addEventListener('abort', resolve));
    await progress(request, { progress: 1 });
    await aborted;
    return say(String(++cancelled));
  });
  tool('cancelled', () => say(String(cancelled)));
  return server;
}

function serveHttp(port) {
  const stateless = createMcpHandler(() => desk(() => stateless.notify.toolsChanged()), { legacy: 'reject' });
  const sessions = new Map();
  async function fetch(request) {
    if (!(await isLegacyRequest(request))) return stateless.fetch(request);
    const session = request.headers.get('mcp-session-id');
    let transport = sessions.get(session);
    if (session && !transport) return new Response(null, { status: 404 });
    if (!transport) {
      transport = new WebStandardStreamableHTTPServerTransport({
        sessionIdGenerator: randomUUID,
        onsessioninitialized: (id) => void sessions.set(id, transport),
        onsessionclosed: (id) => void sessions.delete(id),
      });
      await desk().connect(transport);
    }
    return transport.handleRequest(request);
  }
  const [guards, handle] = [[localhostHostValidation(), localhostOriginValidation()], toNodeHandler({ fetch })];
  const http = createServer((...exchange) => guards.every((guard) => guard(...exchange)) && handle(...exchange));
  http.listen(port, '127.0.0.1', () => console.log(`http://127.0.0.1:${http.address().port}/mcp`));
}

const { http } = parseArgs({ options: { http: { type: 'string' } } }).values;
if (http === undefined) serveStdio(() => desk());
else serveHttp(Number(http));
