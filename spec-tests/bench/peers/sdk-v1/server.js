// The echo server on version 1 of the official SDK, with Zod.
import { setTimeout as delay } from 'node:timers/promises';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import * as z from 'zod';

const text = (value) => ({ content: [{ type: 'text', text: value }] });

export function createServer() {
  const server = new McpServer({ name: 'echo-sdk-v1', version: '1.0.0' });
  server.registerTool('echo', { inputSchema: { text: z.string() } }, (args) => text(args.text));
  server.registerTool('add', { inputSchema: { a: z.number(), b: z.number() } }, ({ a, b }) => text(String(a + b)));
  server.registerTool('sleep', { inputSchema: { ms: z.int() } }, ({ ms }, { signal }) =>
    delay(ms, text('done'), { signal }),
  );
  return server;
}
