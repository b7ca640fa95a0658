// The client of version 1 of the official SDK, which has only the handshake.
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';

/** Starts the server, and resolves to a function that calls a tool. */
export async function open(server) {
  const client = new Client({ name: 'benchmark', version: '1.0.0' });
  await client.connect(new StdioClientTransport(server));
  return (name, args) => client.callTool({ name, arguments: args });
}
