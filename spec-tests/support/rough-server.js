// A server with no manners, for testing the command: terminal escapes in every string, noise on stdout, no listing
// of templates, and a call that outlives its input.
import { createInterface } from 'node:readline';

const NASTY = 'a\x1b]0;title\x07\x9b2J\r\u202eb';
const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));
const text = (value) => ({ type: 'text', text: value });

const tools = {
  text({ _meta: { progressToken } }) {
    send({ method: 'notifications/progress', params: { progressToken, progress: 1, total: 2, message: NASTY } });
    return { content: [text(NASTY), { type: 'resource_link', uri: NASTY, name: NASTY }, { type: NASTY }] };
  },
  env: () => ({ content: [text(process.env.GREETING)] }),
  large: () => ({ content: [text('x'.repeat(2_000_000))] }),
  hang() {
    setTimeout(() => {}, 30_000);
    console.error(`hanging in ${process.pid}`);
  },
};

const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {}, resources: {}, prompts: {} },
    serverInfo: { name: NASTY, version: 1 },
    instructions: NASTY,
  }),
  'tools/list': () => ({
    tools: [NASTY, ...Object.keys(tools)].map((name) => ({
      name,
      description: NASTY,
      inputSchema: { properties: { [NASTY]: { type: NASTY } } },
    })),
  }),
  'tools/call': (params) => tools[params.name](params),
  'resources/list': () => ({ resources: [{ uri: NASTY, name: NASTY, mimeType: NASTY }] }),
  'resources/read': ({ uri }) =>
    uri === 'x://bytes'
      ? { contents: [{ uri, blob: 'ABv/' }] }
      : { error: { code: -32002, message: NASTY, data: NASTY } },
  'prompts/list': () => ({ prompts: [{ name: NASTY, arguments: [{ name: NASTY }, null] }] }),
  'prompts/get': (params) => ({
    messages: [{ role: 'user', content: text(NASTY + JSON.stringify(params.arguments)) }],
  }),
  'notifications/initialized'() {},
  'notifications/cancelled': () => console.error('cancelled'),
};

console.log(NASTY);
console.error(NASTY);
createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  const result = methods[method] ? methods[method](params) : { error: { code: -32601, message: 'Method not found' } };
  if (result) send(result.error ? { id, error: result.error } : { id, result });
});
