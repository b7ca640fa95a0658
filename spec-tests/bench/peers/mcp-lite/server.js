// The echo server on mcp-lite, with Zod.
import { setTimeout as delay } from 'node:timers/promises';
import { McpServer } from 'mcp-lite';
import * as z from 'zod';

const text = (value) => ({ content: [{ type: 'text', text: value }] });

export const server = new McpServer({ name: 'echo-mcp-lite', version: '1.0.0', schemaAdapter: z.toJSONSchema });
server.tool('echo', { inputSchema: z.object({ text: z.string() }), handler: (args) => text(args.text) });
server.tool('add', {
  inputSchema: z.object({ a: z.number(), b: z.number() }),
  handler: ({ a, b }) => text(String(a + b)),
});
// mcp-lite gives handlers no cancellation signal.
server.tool('sleep', { inputSchema: z.object({ ms: z.int() }), handler: ({ ms }) => delay(ms, text('done')) });
