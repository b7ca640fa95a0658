// Our client, as the client measures drive it.
import { connect } from 'baremcp/client';
import { spawnServer } from 'baremcp/node';

/** Starts the server, and resolves to a function that calls a tool. */
export async function open(server, revision) {
  const client = await connect(spawnServer(server), { name: 'benchmark', version: '1.0.0', revision });
  return (name, args) => client.callTool(name, args);
}
