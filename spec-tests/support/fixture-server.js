// The server that the conversations in fixtures/ were recorded from. It needs only ECMAScript, and no clock: a slow
// call lasts until another call releases it.
import {
  createServer,
  interactive,
  logging,
  method,
  notification,
  prompt,
  RpcError,
  requestClient,
  resource,
  tool,
} from 'baremcp/server';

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

export function fixtureServer({ probe, server: kind } = {}) {
  if (kind === 'assistant') return assistantServer();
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

const TRIP = {
  type: 'object',
  properties: { city: { type: 'string', enum: ['Oslo', 'Lima'] }, nights: { type: 'integer', default: 2 } },
  required: ['city'],
};

/** The server that asks, logs, completes, announces changes and allows caching. */
function assistantServer() {
  const asking = (ask) => interactive(async (_, call) => JSON.stringify(await ask(call)));
  const confirm = asking((call) => call.elicit('sure', 'Go on?'));
  const cache = { ttlMs: 3_600_000, cacheScope: 'public' };
  const extras = [
    tool('late', {}, () => 'Late.'),
    prompt('late', {}, () => 'Late.'),
    resource('trip://late', { name: 'late' }, () => 'Late.'),
  ];
  const counts = { edits: 0, rootChanges: 0 };
  const options = {
    name: 'assistant',
    version: '1.0.0',
    instructions: 'Book last.',
    extensions: { 'com.example/units': { metric: true } },
  };
  const server = createServer({ ...options, cache }, [
    logging(),
    tool(
      'book',
      {},
      asking((call) => call.elicit('trip', 'Where to?', TRIP)),
    ),
    tool(
      'pay',
      {},
      asking((call) => call.elicitUrl('pay', 'Pay for the trip.', 'https://example.com/pay')),
    ),
    tool('forecast', {}, asking(forecast)),
    tool(
      'roots',
      {},
      asking(async (call) => ({ roots: await call.roots('roots'), changes: counts.rootChanges })),
    ),
    tool(
      'survey',
      {},
      asking(async (call) => [
        await call.elicit('first', 'Start?'),
        await call.elicit('trip', 'Where to?', TRIP),
        ...(await Promise.all([call.elicit('last', 'Finish?'), call.roots('roots')])),
      ]),
    ),
    tool('log', {}, (_, call) => {
      for (const level of ['debug', 'info', 'error']) call.log(level, { at: level }, 'trips');
    }),
    tool('edit', {}, () => {
      counts.edits++;
      server.changed({ uri: 'trip://plan' });
    }),
    tool('grow', {}, () => server.add(...extras)),
    tool('context', {}, (_, { meta, clientCapabilities }) => ({
      content: [{ type: 'text', text: JSON.stringify(clientCapabilities.extensions ?? {}) }],
      _meta: Object.fromEntries(Object.entries(meta).filter(([key]) => !key.startsWith('io.modelcontextprotocol/'))),
    })),
    resource('trip://plan', { name: 'plan', cache }, () => `edit ${counts.edits}`),
    resource('trip://private', { name: 'private' }, confirm),
    resource(
      'trip://{city}/{sight}',
      { name: 'sight', complete: { sight: (typed, { city }) => [`${typed}useum of ${city}`] } },
      () => 'Open.',
    ),
    prompt('pack', { arguments: [{ name: 'city' }], complete: { city: ['Lima', 'Lisbon', 'Oslo'] } }, confirm),
    notification('notifications/roots/list_changed', () => counts.rootChanges++),
  ]);
  return server;
}

/** Offers the client's model a tool, and asks again with what the tool gave. */
async function forecast(call) {
  const request = { maxTokens: 50, tools: [{ name: 'weather', inputSchema: needs('city', 'string') }] };
  const question = { role: 'user', content: { type: 'text', text: 'Is it cold in Oslo?' } };
  const { role, content } = await call.sample('use', {
    ...request,
    messages: [question],
    toolChoice: { mode: 'required' },
  });
  const result = { type: 'tool_result', toolUseId: content[0].id, content: [{ type: 'text', text: '-3 °C' }] };
  const messages = [question, { role, content }, { role: 'user', content: [result] }];
  return (await call.sample('answer', { ...request, messages })).content;
}
