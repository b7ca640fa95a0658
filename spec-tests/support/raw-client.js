// A client with no logic of its own, so that a test sees exactly what a server puts on the wire.
import { PassThrough } from 'node:stream';
import { serveStreams } from 'baremcp/node';
import { createServer, serveText, tool } from 'baremcp/server';
import { judged } from './judged.js';

export const HANDSHAKES = ['2024-11-05', '2025-03-26', '2025-06-18', '2025-11-25'];
export const STATELESS = '2026-07-28';
export const REVISIONS = [...HANDSHAKES, STATELESS];
export const KEY = 'io.modelcontextprotocol/';

export const turn = () => new Promise((resolve) => setImmediate(resolve));
export const request = (id, method, params) => JSON.stringify({ jsonrpc: '2.0', id, method, params });
export const hello = (protocolVersion) => ({
  protocolVersion,
  capabilities: {},
  clientInfo: { name: 'raw', version: '1' },
});
export const meta = (version = STATELESS) => ({ [`${KEY}protocolVersion`]: version, [`${KEY}clientCapabilities`]: {} });
export const callLine = (id, name, args) => request(id, 'tools/call', { name, arguments: args, _meta: meta() });
export const serverOf = (features, options) => createServer({ name: 'test', version: '1', ...options }, features);

export const echo = tool(
  'echo',
  { input: { type: 'object', properties: { text: { type: 'string' } }, required: ['text'] } },
  ({ text }) => text,
);

/** A tool named `hold`, whose calls wait in `held` until the test resolves them. */
export function holding() {
  const held = [];
  return { held, hold: tool('hold', {}, (_, call) => new Promise((resolve) => held.push({ call, resolve }))) };
}

/** Talks to a server as text. With no revision, nothing is negotiated. */
export function open(revision, features = [], { timers, ...options } = {}) {
  const server = serverOf(features, options);
  const inbox = [];
  const see = judged(['server'], revision === STATELESS ? revision : undefined);
  const write = (text) => {
    see('server', text);
    inbox.push(JSON.parse(text));
  };
  const served = serveText(server, write, { timers });
  const connection = {
    receive(text) {
      if (text) see('client', text);
      served.receive(text);
    },
    close: () => served.close(),
  };
  if (HANDSHAKES.includes(revision)) {
    connection.receive(request('hello', 'initialize', hello(revision)));
    connection.receive(request(undefined, 'notifications/initialized'));
    inbox.length = 0;
  }
  /** Sends a line, if given, and takes all that the server has written. */
  const send = async (line = '') => {
    connection.receive(line);
    await turn();
    return inbox.splice(0);
  };
  const start = (id, method, params) =>
    send(request(id, method, revision === STATELESS ? { ...params, _meta: { ...meta(), ...params?._meta } } : params));
  let nextId = 100;
  const ask = async (method, params) => (await start(nextId++, method, params)).find((message) => !message.method);
  const call = (name, args) => ask('tools/call', { name, arguments: args });
  return { server, connection, send, start, ask, call };
}

/** Serves over streams. `finish` ends the input, and resolves to every message written. */
export function overStreams(server, options) {
  const [input, output] = [new PassThrough(), new PassThrough()];
  const see = judged(['server']);
  tapLines(input, (line) => see('client', line));
  tapLines(output, (line) => see('server', line));
  const serving = serveStreams(server, input, output, options);
  const finish = async () => {
    input.end();
    return linesOf(output);
  };
  return { input, output, serving, finish };
}

/** Sees what is written to a stream without reading it, which would lift its back-pressure. */
function tapLines(stream, onLine) {
  const write = stream.write.bind(stream);
  const decoder = new TextDecoder();
  let partial = '';
  stream.write = (chunk, ...rest) => {
    const pieces = decoder.decode(Buffer.from(chunk), { stream: true }).split('\n');
    pieces[0] = partial + pieces[0];
    partial = pieces.pop();
    for (const line of pieces) onLine(line);
    return write(chunk, ...rest);
  };
}

export async function linesOf(stream) {
  const text = Buffer.concat(await stream.toArray()).toString();
  return text
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));
}
