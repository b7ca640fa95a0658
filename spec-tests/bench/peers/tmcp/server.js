// The echo server on tmcp, with Valibot.
import { setTimeout as delay } from 'node:timers/promises';
import { ValibotJsonSchemaAdapter } from '@tmcp/adapter-valibot';
import { McpServer } from 'tmcp';
import * as v from 'valibot';

const text = (value) => ({ content: [{ type: 'text', text: value }] });
const tool = (name, entries) => ({ name, description: name, schema: v.object(entries) });

export const server = new McpServer(
  { name: 'echo-tmcp', version: '1.0.0' },
  { adapter: new ValibotJsonSchemaAdapter(), capabilities: { tools: {} } },
);
server.tool(tool('echo', { text: v.string() }), (args) => text(args.text));
server.tool(tool('add', { a: v.number(), b: v.number() }), ({ a, b }) => text(String(a + b)));
// The signal is present over HTTP only; the stdio transport does not cancel tools.
server.tool(tool('sleep', { ms: v.pipe(v.number(), v.integer()) }), ({ ms }) =>
  delay(ms, text('done'), { signal: server.ctx.signal }),
);
