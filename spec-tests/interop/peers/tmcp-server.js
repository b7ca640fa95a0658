// A one-tool server on tmcp. Usage: tmcp-server.js [--http PORT]
// Over HTTP it prints its URL. tmcp's transport speaks fetch, so the official adapter joins it to node:http.
import { createServer } from 'node:http';
import { parseArgs } from 'node:util';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { ValibotJsonSchemaAdapter } from '@tmcp/adapter-valibot';
import { HttpTransport } from '@tmcp/transport-http';
import { StdioTransport } from '@tmcp/transport-stdio';
import { McpServer } from 'tmcp';
import * as v from 'valibot';

const server = new McpServer(
  { name: 'desk-tmcp', version: '1.0.0', description: 'Echoes' },
  { adapter: new ValibotJsonSchemaAdapter(), capabilities: { tools: { listChanged: true } } },
);
server.tool({ name: 'echo', description: 'Says it back', schema: v.object({ text: v.string() }) }, ({ text }) => ({
  content: [{ type: 'text', text }],
}));

const { http: port } = parseArgs({ options: { http: { type: 'string' } } }).values;
if (port === undefined) new StdioTransport(server).listen();
else {
  const transport = new HttpTransport(server, { path: '/mcp', allowedOrigins: [] });
  const fetch = async (request) => (await transport.respond(request)) ?? new Response(null, { status: 404 });
  const http = createServer(toNodeHandler({ fetch }));
  http.listen(Number(port), '127.0.0.1', () => console.log(`http://127.0.0.1:${http.address().port}/mcp`));
}
