// A server behind a `fetch` that a test scripts. What the script leaves unanswered gets a plain, correct answer.
import { connect } from 'baremcp/client';
import { httpTransport } from 'baremcp/http';
import { judged, judgedResponse } from './judged.js';

export const ORIGIN = 'http://127.0.0.1:1';
export const EVENTS = { 'content-type': 'text/event-stream' };
const capabilities = { tools: { listChanged: true }, resources: { subscribe: true }, prompts: {}, logging: {} };

export const result = (id, value = { content: [] }) => ({ jsonrpc: '2.0', id, result: value });
export const failure = (id, code, message = 'no', data) => ({ jsonrpc: '2.0', id, error: { code, message, data } });
export const json = (body, status = 200, headers) => Response.json(body, { status, headers });
export const status = (code, text = null, headers) => new Response(text, { status: code, headers });
export const event = (message) => `data: ${JSON.stringify(message)}\n\n`;
export const events = (text) => status(200, text, EVENTS);
export const turn = () => new Promise(setImmediate);

/** A script for one method. */
export const on = (what, respond) => (request) => (request.what === what ? respond(request) : undefined);

/** No response, until the client leaves. */
export const silence = ({ signal }) =>
  new Promise((_, reject) => signal.addEventListener('abort', () => reject(signal.reason)));

/** A stream that stays open. The request gains `write`, `end` and `fail`. */
export function held(request, text = '') {
  const start = (controller) => {
    request.write = (more) => controller.enqueue(Buffer.from(more));
    request.end = () => controller.close();
    request.fail = () => controller.error(new TypeError('terminated'));
    request.signal.addEventListener('abort', () => controller.error(request.signal.reason));
    request.write(text);
  };
  return events(new ReadableStream({ start }));
}

/** `era` is 'stateless', 'handshake' or 'sse'. A request's `what` is its MCP method, or else its HTTP one. */
export function scripted(era, script = () => {}) {
  const server = { seen: [], sessions: 0, errors: [], script };
  server.all = (what) => server.seen.filter((request) => request.what === what);
  server.forget = () => (server.session = undefined);
  server.fetch = async (url, { method, headers, body, signal, redirect }) => {
    const message = body ? JSON.parse(body) : {};
    const request = { ...message, what: message.method ?? method, url, headers, signal, redirect };
    // The platform's own check of names and values.
    request.checked = new Headers(headers);
    server.seen.push(request);
    return (await Promise.resolve(server.script(request, server))) ?? usual[era](request, server);
  };
  server.connect = async (t, options, { url = `${ORIGIN}/mcp`, transport = httpTransport, ...rest } = {}) => {
    const own = { name: 'test', version: '1', onError: (error) => server.errors.push(error), ...options };
    const client = await connect(transport(url, { fetch: judgedFetch(server.fetch), ...rest }), own);
    t.after(() => client.close());
    return client;
  };
  return server;
}

/** Judges one client by what it sends, and by each response as far as it reads it. */
function judgedFetch(fetch) {
  const see = judged(['client']);
  let exchanges = 0;
  return async (url, init) => {
    const id = ++exchanges;
    const headers = Object.fromEntries(new Headers(init.headers));
    see('client', init.body ?? undefined, { http: { id, method: init.method, headers } });
    init.signal?.addEventListener('abort', () => see('client', undefined, { http: { id, closed: true } }));
    const response = await fetch(url, init);
    const report = judgedResponse(see, id, response.status, Object.fromEntries(response.headers));
    if (!response.body) {
      report.end();
      return response;
    }
    const [reader, decoder] = [response.body.getReader(), new TextDecoder()];
    const pull = async (controller) => {
      const { done, value } = await reader.read();
      if (done) report.end();
      else report.chunk(decoder.decode(value, { stream: true }));
      return done ? controller.close() : controller.enqueue(value);
    };
    const cancel = (reason) => {
      report.end();
      return reader.cancel(reason);
    };
    return new Response(new ReadableStream({ pull, cancel }, { highWaterMark: 0 }), response);
  };
}

const answer = ({ id, what, params }) =>
  what === 'initialize' ? result(id, { protocolVersion: params.protocolVersion, capabilities }) : result(id);

const usual = {
  stateless: (request) =>
    request.what === 'server/discover'
      ? json(result(request.id, { supportedVersions: ['2026-07-28'], capabilities }))
      : json(answer(request)),
  handshake(request, server) {
    const session = request.headers['mcp-session-id'];
    if (request.what === 'initialize') {
      server.session = `session-${++server.sessions}`;
      return json(answer(request), 200, { 'mcp-session-id': server.session });
    }
    if (!session) return json(failure(null, -32000, 'No session'), 400);
    if (session !== server.session) return status(404);
    if (request.what === 'GET') return status(405);
    return request.method && 'id' in request ? json(answer(request)) : status(202);
  },
  sse(request, server) {
    if (request.what === 'GET') return held(request, 'event: endpoint\ndata: /post?s=1\n\n');
    if (!request.url.endsWith('/post?s=1')) return status(405);
    if (request.method && 'id' in request)
      server
        .all('GET')
        .at(-1)
        .write(event(answer(request)));
    return status(202, 'Accepted');
  },
};

/** Stops the clock. The function that it returns lets time pass in small steps, with promises settling between. */
export function stoppedClock(t) {
  const timers = new Set();
  let now = 0;
  t.mock.method(Date, 'now', () => now);
  t.mock.method(globalThis, 'setTimeout', (run, ms) => {
    const timer = { run, at: now + Math.max(1, ms) };
    timers.add(timer);
    return timer;
  });
  t.mock.method(globalThis, 'clearTimeout', (timer) => timers.delete(timer));
  const pass = async (ms) => {
    const end = now + ms;
    for (;;) {
      await turn();
      const [next] = [...timers].filter(({ at }) => at <= end).sort((a, b) => a.at - b.at);
      now = next?.at ?? end;
      if (!timers.delete(next)) return;
      next.run();
    }
  };
  return Object.assign(pass, { timers });
}
