// Our client and our server, joined in memory, with what passed between them.
import { connect } from 'baremcp/client';
import { memoryTransport } from 'baremcp/node';
import { withJudge } from './judged.js';
import { serverOf } from './raw-client.js';

/** The newest revision of each era. */
export const ERAS = ['2025-11-25', '2026-07-28'];

/** `sent(method)` counts the client's messages of that method. The client is closed after the test. */
export async function pair(t, revision, features, serverOptions, clientOptions) {
  const server = serverOf(features, serverOptions);
  const wire = [];
  const errors = [];
  const client = await connect(
    memoryTransport(server),
    withJudge({
      name: 'test',
      version: '1',
      revision,
      onWire: (from, text) => wire.push({ from, ...JSON.parse(text) }),
      onError: (error) => errors.push(error),
      ...clientOptions,
    }),
  );
  t.after(() => client.close());
  const sent = (method) => wire.filter((one) => one.from === 'client' && one.method === method).length;
  return { server, client, wire, errors, sent };
}
