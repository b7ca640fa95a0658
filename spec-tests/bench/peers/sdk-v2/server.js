// The echo server on version 2 of the official SDK, with Zod.
import { setTimeout as delay } from 'node:timers/promises';
import { McpServer } from '@modelcontextprotocol/server';
import * as z from 'zod';

const text = (value) => ({ content: [{ type: 'text', text: value }] });

// Built once, because over HTTP the factory below runs for every request.
const echo = { inputSchema: z.object({ text: z.string() }) };
const add = { inputSchema: z.object({ a: z.number(), b: z.number() }) };
const sleep = { inputSchema: z.object({ ms: z.int() }) };

export function createServer() {
  const server = new McpServer({ name: 'echo-sdk-v2', version: '1.0.0' });
  server.registerTool('echo', echo, (args) => text(args.text));
  server.registerTool('add', add, ({ a, b }) => text(String(a + b)));
  server.registerTool('sleep', sleep, ({ ms }, { mcpReq }) => delay(ms, text('done'), { signal: mcpReq.signal }));
  return server;
}
