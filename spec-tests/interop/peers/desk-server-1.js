// The tools of desk.js on the official SDK 1. Usage: desk-server-1.js [--http PORT]
// Over HTTP it prints its URL, which ends in /mcp; HTTP+SSE is beside it, at /sse.
import { randomUUID } from 'node:crypto';
import { parseArgs } from 'node:util';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { localhostHostValidation } from '@modelcontextprotocol/sdk/server/middleware/hostHeaderValidation.js';
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import express from 'express';
import { z } from 'zod';

const TEXT = { type: 'object', properties: { text: { type: 'string' } }, required: ['text'] };
const say = (text) => ({ content: [{ type: 'text', text }] });
const progress = ({ sendNotification, _meta }, params) =>
  sendNotification({ method: 'notifications/progress', params: { progressToken: _meta.progressToken, ...params } });
let cancelled = 0;

function desk() {
  const server = new McpServer({ name: 'desk-1', version: '1.0.0' });
  const tool = (name, handler) => server.registerTool(name, {}, handler);

  server.registerTool('echo', { inputSchema: { text: z.string() } }, ({ text }) => say(text));
  tool('count', async (request) => {
    for (const step of [1, 2, 3]) await progress(request, { progress: step, total: 3 });
    return say('counted');
  });
  tool('ask', async ({ requestId: relatedRequestId }) => {
    const answer = await server.server.elicitInput({ message: 'Who?', requestedSchema: TEXT }, { relatedRequestId });
    return say(`Hello, ${String(answer.content.text)}`);
  });
  tool('announce', () => {
    server.sendToolListChanged();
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
  const sessions = new Map();
  const app = express();
  // This SDK guards Host, and leaves Origin and the table of sessions to the application.
  app.use(localhostHostValidation(), ({ headers: { origin, host } }, response, next) =>
    origin === undefined || origin === `http://${host}` ? next() : response.status(403).end(),
  );
  app.all('/mcp', async (request, response) => {
    const session = request.get('mcp-session-id');
    let transport = sessions.get(session);
    if (session && !transport) return void response.status(404).end();
    if (!transport) {
      transport = new StreamableHTTPServerTransport({
        sessionIdGenerator: randomUUID,
        onsessioninitialized: (id) => void sessions.set(id, transport),
        onsessionclosed: (id) => void sessions.delete(id),
      });
      await desk().connect(transport);
    }
    await transport.handleRequest(request, response);
  });
  app.get('/sse', (_, response) => {
    const transport = new SSEServerTransport('/messages', response);
    sessions.set(transport.sessionId, transport);
    return desk().connect(transport);
  });
  app.post('/messages', (request, response) =>
    sessions.get(request.query.sessionId).handlePostMessage(request, response),
  );
  const http = app.listen(port, '127.0.0.1', () => console.log(`http://127.0.0.1:${http.address().port}/mcp`));
}

const { http } = parseArgs({ options: { http: { type: 'string' } } }).values;
if (http === undefined) await desk().connect(new StdioServerTransport());
else serveHttp(Number(http));
