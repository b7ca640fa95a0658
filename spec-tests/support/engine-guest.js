// What runs inside each engine under test. It needs only ECMAScript, and reports what it saw as JSON text, so that the
// asserting is done outside.
import { connect, textTransport } from 'baremcp/client';
import { createServer, interactive, serveText, tool } from 'baremcp/server';
import { readTranscript } from '../../dist/check/transcript.js';
import { driveClient, driveServer } from './fixture-drivers.js';

/** Replays each conversation, given as text by name, against both halves, and then has the halves talk to each other. */
export async function report(conversations) {
  const replays = {};
  for (const [name, text] of Object.entries(conversations)) {
    replays[name] = {
      server: await driveServer(readTranscript(text)).catch(String),
      client: await driveClient(readTranscript(text)).catch(String),
    };
  }
  const questions = {};
  for (const revision of ['2025-06-18', '2025-11-25', '2026-07-28']) questions[revision] = await book(revision);
  return JSON.stringify({ replays, questions, timeout: await timeOut(), ...surroundings() }, keepDifferences);
}

const form = (name, field) => ({ type: 'object', properties: { [name]: field }, required: [name] });

const booking = interactive(async ({ city }, call) => {
  const first = await call.elicit('guest', `Who goes to ${city}?`, form('name', { type: 'string' }));
  const [stay, advice, roots] = await Promise.all([
    call.elicit('stay', `How long, ${first.content.name}?`, form('nights', { type: 'integer', default: 2 })),
    call.sample('advice', { messages: [{ role: 'user', content: { type: 'text', text: city } }], maxTokens: 9 }),
    call.roots('roots'),
  ]);
  return `${first.content.name}, ${stay.content.nights} nights, ${advice.content.text}, ${roots[0].uri}`;
});

async function book(revision) {
  const asked = [];
  const client = await pair(tool('book', { input: form('city', { type: 'string' }) }, booking), {
    revision,
    elicit({ message }) {
      asked.push(message);
      return { action: 'accept', content: asked.length === 1 ? { name: 'Zoë 🌍' } : {} };
    },
    sample: () => ({ role: 'assistant', model: 'none', content: { type: 'text', text: 'take a coat' } }),
    roots: () => [{ uri: 'file:///trips' }],
  });
  const { content } = await client.callTool('book', { city: 'Tromsø' });
  await client.close();
  return { revision: client.revision, asked, content };
}

/** A call that is never answered, under timers that the host passes in and that ring once the handler runs. */
async function timeOut() {
  const due = new Set();
  const timers = { setTimeout: (ring) => due.add(ring) && ring, clearTimeout: (ring) => due.delete(ring) };
  let started;
  const running = new Promise((resolve) => (started = resolve));
  const client = await pair(
    tool('hang', {}, () => new Promise(() => started())),
    {},
    timers,
  );
  const outcome = client.callTool('hang', {}, { timeoutMs: 1 }).catch((error) => error.name);
  await running;
  for (const ring of Array.from(due)) ring();
  return outcome;
}

function pair(feature, options, timers) {
  const transport = textTransport((text) => server.receive(text), { timers });
  const server = serveText(createServer({ name: 'guest', version: '1.0.0' }, [feature]), (text) =>
    transport.receive(text),
  );
  return connect(transport, { name: 'guest', version: '1.0.0', ...options });
}

/** Which engine this is, by what it offers. */
function surroundings() {
  const hosts = `AbortController Buffer Bun Deno TextDecoder TextEncoder URL WorkerGlobalScope atob console crypto fetch
    performance process queueMicrotask setTimeout structuredClone`.split(/\s+/);
  return { hostGlobals: hosts.filter((name) => name in globalThis), evaluation: tryToEvaluate() };
}

function tryToEvaluate() {
  try {
    // oxlint-disable-next-line no-new-func, typescript/no-implied-eval -- the point is to see whether it is refused
    return new Function('return "allowed"')();
  } catch (error) {
    return error.name;
  }
}

/** JSON would drop `undefined` and empty an error, and so make unequal things equal. */
function keepDifferences(_, value) {
  if (value === undefined) return '(undefined)';
  return value instanceof Error ? `(${value.name}: ${value.message})` : value;
}
