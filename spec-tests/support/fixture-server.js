// The server that the conversations in fixtures/ were recorded from. It needs only ECMAScript, and no clock: a slow
// call lasts until another call releases it.
import { createServer, method, prompt, RpcError, requestClient, resource, tool } from 'baremcp/server';

const BLOCKS = [
  { type: 'text', text: 'Grüße\n🌍', annotations: { audience: ['user'], priority: 0.5 } },
  { type: 'image', data: 'iVBORw0KGgo=', mimeType: 'image/png' },
  { type: 'audio', data: 'UklGRg==', mimeType: 'audio/wav' },
  { type: 'resource_link', uri: 'db://schema', name: 'schema' },
  { type: 'resource', resource: { uri: 'db://schema', mimeType: 'text/plain', text: 'users(id)' } },
];
const icons = [{ src: 'data:image/png;base64,iVBORw0KGgo=', mimeType: 'image/png' }];
const needs = (name, type) => ({ type: 'object', properties: { [name]: { type } }, required: [name] });

/** How an older server meets `server/discover`, by the `probe` of a conversation's header. */
const REFUSALS = {
  unknown: () => new RpcError(-32601, 'Method not found: server/discover'),
  unsupported: () =>
    new RpcError(-32022, 'Unsupported protocol version', { supported: ['2025-06-18'], requested: '2026-07-28' }),
};

export function fixtureServer({ probe } = {}) {
  let release;
  const around = (call, next) => {
    if (call.method === 'server/discover') throw REFUSALS[probe]();
    return next();
  };
  const options = {
    name: 'fixture',
    title: 'Fixture',
    version: '1.0.0',
    instructions: 'Read db://schema first.',
    pageSize: 5,
  };
  const server = createServer({ ...options, around: probe && around }, [
    tool(
      'query_database',
      {
        title: 'Query',
        description: 'Run SQL.',
        icons,
        annotations: { readOnlyHint: true },
        input: needs('sql', 'string'),
      },
      ({ sql }) => `ran ${sql}`,
    ),
    tool('every_block', {}, () => BLOCKS),
    tool('count_rows', { output: needs('rows', 'integer') }, () => ({ structuredContent: { rows: 2 } })),
    tool('list_ids', { output: { type: 'array' } }, () => ({ structuredContent: [1, 2] })),
    tool('miscount', { output: needs('rows', 'integer') }, () => ({ structuredContent: { rows: 'two' } })),
    tool('fail', {}, () => Promise.reject(new Error('the disk is full'))),
    tool('slow', {}, async (_, call) => {
      call.progress(1, 2);
      await new Promise((resolve) => (release = resolve));
      call.progress(2, 2);
      return 'finished';
    }),
    tool('release', {}, () => release()),
    tool('ask_client', { input: needs('method', 'string') }, async (args, call) =>
      JSON.stringify(await requestClient(call, args.method)),
    ),
    tool('touch', {}, () => server.add(prompt('late', {}, () => 'Late.'))),
    resource('db://schema', { name: 'schema', title: 'Schema', mimeType: 'text/plain' }, () => 'users(id)'),
    resource('db://logo', { name: 'logo', mimeType: 'image/png' }, () => ({ blob: 'iVBORw0KGgo=' })),
    resource('db://tables/{table}', { name: 'table' }, ({ table }) => (table === 'old users' ? '2 rows' : undefined)),
    prompt(
      'explain',
      { title: 'Explain', arguments: [{ name: 'table', required: true }] },
      ({ table }) => `Explain ${table}.`,
    ),
    prompt('every_block', {}, () => BLOCKS.map((content) => ({ role: 'assistant', content }))),
    method('acme/double', { input: needs('n', 'number') }, ({ n }) => ({ doubled: 2 * n })),
  ]);
  return server;
}
