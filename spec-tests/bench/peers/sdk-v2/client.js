// The client of version 2 of the official SDK, in either era.
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';

/** Starts the server, and resolves to a function that calls a tool. */
export async function open(server, revision) {
  const mode = revision === '2026-07-28' ? { pin: revision } : 'legacy';
  const client = new Client({ name: 'benchmark', version: '1.0.0' }, { versionNegotiation: { mode } });
  await client.connect(new StdioClientTransport(server));
  const agreed = client.getNegotiatedProtocolVersion();
  if (agreed !== revision) throw new Error(`asked for ${revision}, but the client speaks ${agreed}`);
  return (name, args) => client.callTool({ name, arguments: args });
}
