// Raw HTTP against each adapter, behind one interface, so that a suite is written once for both.
import assert from 'node:assert/strict';
import { request } from 'node:http';
import { describe } from 'node:test';
import { fetchHandler } from 'baremcp/http';
import { serveHttp } from 'baremcp/node/http';
import { createServer, interactive, resource, tool } from 'baremcp/server';
import { judged, judgedResponse } from './judged.js';

export const MODERN = '2026-07-28';
export const HELLO = { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: { name: 'raw', version: '1' } };
export const rpc = (method, params, id = 1) => ({ jsonrpc: '2.0', id, method, params });
export const call = (name, args, id) => rpc('tools/call', { name, arguments: args, _meta: { progressToken: 'p' } }, id);
export const textOf = (message) => message.result.content[0].text;
export const turn = () => new Promise(setImmediate);

export async function until(condition) {
  for (const deadline = performance.now() + 10_000; !(await condition()); await turn()) {
    assert.ok(performance.now() < deadline, `never came true: ${condition}`);
  }
}

/** A message as 2026-07-28 wants it, with its headers. */
export function modern(message, headers, capabilities = {}) {
  const { method, params = {} } = message;
  const _meta = {
    'io.modelcontextprotocol/protocolVersion': MODERN,
    'io.modelcontextprotocol/clientCapabilities': capabilities,
    ...params._meta,
  };
  const mirrors = { 'mcp-protocol-version': MODERN, 'mcp-method': method, 'mcp-name': params.name ?? params.uri };
  return [
    { ...message, params: { ...params, _meta } },
    { ...mirrors, ...headers },
  ];
}

/** Sends by `node:http`, which unlike `fetch` lets a test choose `Host`. Aborting `signal` drops the connection. */
export const overSocket =
  (url) =>
  (path, { body, signal, ...options }) =>
    new Promise((resolve, reject) => {
      const sent = request(url, { ...options, path }, (got) => resolve([got.statusCode, got.headers, got]));
      signal?.addEventListener('abort', () => sent.destroy());
      sent.on('error', reject);
      // Written apart from the end, the body goes in chunks, with no length declared.
      if (body !== undefined) sent.write(body);
      sent.end();
    });

export const adapters = {
  async 'node:http'(server, options) {
    const serving = await serveHttp(server, options);
    return { send: overSocket(serving.url), close: () => serving.close() };
  },
  Fetch(server, options) {
    const handler = fetchHandler(server, { path: '/mcp', ...options });
    const send = async (path, init) => {
      const got = await handler(new Request(`http://127.0.0.1${path}`, init));
      return [got.status, Object.fromEntries(got.headers), got.body ?? []];
    };
    return { send, close: () => handler.close() };
  },
};

/** Runs a suite against each adapter. `start(t, options, serverOptions)` serves the sample server until the test ends. */
export function onEachAdapter(suite) {
  for (const [name, serve] of Object.entries(adapters)) {
    const start = async (t, options, serverOptions) => {
      const made = sample(serverOptions);
      const { send, close } = await serve(made.server, { graceMs: 20, ...options });
      t.after(close);
      return { ...made, ...rawClient(send), close };
    };
    describe(name, { timeout: 30_000 }, () => suite(start, name));
  }
}

/** Each call of its tool `wait` stays in `calls`, for the test to drive and `finish`. */
export function sample(options) {
  const calls = [];
  const errors = [];
  const marked = (type, header) => ({ type, 'x-mcp-header': header });
  const properties = {
    region: marked('string', 'Region'),
    count: marked('integer', 'Count'),
    deep: { type: 'object', properties: { on: marked(['boolean', 'null'], 'On') } },
  };
  const server = createServer({ name: 'sample', version: '1', onError: (error) => errors.push(error), ...options }, [
    tool('echo', { input: { type: 'object' } }, ({ text = '' }) => text),
    tool('route', { input: { type: 'object', properties } }, () => 'routed'),
    tool('who', {}, (_, { principal }) => principal.id),
    tool('wait', { input: { type: 'object' } }, ({ quiet }, given) => {
      if (!quiet) given.progress(1);
      return new Promise((finish) => calls.push(Object.assign(given, { finish })));
    }),
    tool(
      'ask',
      {},
      interactive(async (_, asking) => (await asking.elicit('sure', 'Sure?')).action),
    ),
    resource('note://a', { name: 'a' }, () => 'A'),
  ]);
  return { server, calls, errors };
}

/** Judging keeps what was said, so a test that measures memory turns it off. */
export function rawClient(send, { isJudged = true } = {}) {
  /** Each session is one conversation, and so is each request outside a session. */
  const conversations = new Map();
  let exchanges = 0;

  async function http(method, given, message, { path = '/mcp', controller = new AbortController() } = {}) {
    const all = { accept: 'application/json, text/event-stream', 'content-type': 'application/json', ...given };
    const headers = Object.fromEntries(Object.entries(all).filter(([, value]) => value !== undefined));
    const body = typeof message === 'object' ? JSON.stringify(message) : message;
    const id = ++exchanges;
    const see = conversations.get(headers['mcp-session-id']) ?? (isJudged ? judged(['server']) : () => {});
    see('client', body, { http: { id, method, headers } });
    controller.signal.addEventListener('abort', () => see('client', undefined, { http: { id, closed: true } }));
    const got = await send(path, { method, headers, body, signal: controller.signal });
    const [status, { 'mcp-session-id': session, 'content-type': type }] = got;
    if (session && isJudged) conversations.set(session, see);
    const response = reading(got, controller, judgedResponse(see, id, status, got[1]));
    // A plain body is judged even if the test looks only at the status.
    if (!type?.startsWith('text/event-stream')) await response.text();
    return response;
  }
  const post = (message, headers, options) => http('POST', headers, message, options);

  async function session(protocolVersion = '2025-11-25', common = {}) {
    const opened = await post(
      rpc('initialize', { ...HELLO, protocolVersion, capabilities: { elicitation: {} } }),
      common,
    );
    assert.equal((await opened.json()).result.protocolVersion, protocolVersion);
    const id = opened.headers['mcp-session-id'];
    const own = { ...common, 'mcp-session-id': id, 'mcp-protocol-version': protocolVersion };
    const ready = await post({ jsonrpc: '2.0', method: 'notifications/initialized' }, own);
    assert.deepEqual([ready.status, await ready.text()], [202, '']);
    return {
      id,
      post: (message, headers, options) => post(message, { ...own, ...headers }, options),
      get: (lastEventId, headers) => http('GET', { ...own, 'last-event-id': lastEventId, ...headers }),
      delete: (headers) => http('DELETE', { ...own, ...headers }),
    };
  }
  return { http, post, session };
}

/** Reads a response only as far as a test asks. */
function reading([status, headers, body], controller, report) {
  const decoder = new TextDecoder();
  const chunks = (async function* () {
    yield* body;
  })();
  let buffer = '';
  const more = async () => {
    const { value } = await chunks.next();
    const text = decoder.decode(value, { stream: true });
    buffer += text;
    if (value) report.chunk(text);
    else report.end();
    return value;
  };
  const response = {
    status,
    headers,
    drop: () => controller.abort(),
    async text() {
      while (await more());
      return buffer;
    },
    json: async () => JSON.parse(await response.text()),
    /** The fields of the next event, with a comment under the name '', or nothing at the end. */
    async event() {
      while (!buffer.includes('\n\n')) if (!(await more())) return undefined;
      const [block] = buffer.split('\n\n', 1);
      buffer = buffer.slice(block.length + 2);
      return Object.fromEntries(block.split(/\r\n?|\n/).map((line) => /^([^:]*): ?(.*)$/s.exec(line).slice(1)));
    },
    /** The next message on the stream, or nothing at the end. Notes the last event's id in `lastId`. */
    async message() {
      for (let event; (event = await response.event()); ) {
        response.lastId = event.id ?? response.lastId;
        if (event.data) return JSON.parse(event.data);
      }
    },
  };
  return response;
}
