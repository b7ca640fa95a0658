// A server that says just what a test tells it to, on a clock that moves only when told.
import { connect, textTransport } from 'baremcp/client';
import { judged } from './judged.js';

export const ME = { name: 'test', version: '1.0.0' };
export const MODERN = '2026-07-28';
export const HANDSHAKES = ['2024-11-05', '2025-03-26', '2025-06-18', '2025-11-25'];

/** Lets every promise that is ready run. */
export const turn = () => new Promise(setImmediate);

export function fakeClock() {
  const due = new Set();
  let now = 0;
  return {
    due,
    setTimeout(callback, ms) {
      // Real timers overflow in the same way.
      const timer = { callback, at: now + (ms < 2 ** 31 ? ms : 1) };
      due.add(timer);
      return timer;
    },
    clearTimeout: (timer) => due.delete(timer),
    advance(ms) {
      now += ms;
      for (const timer of due) if (timer.at <= now && due.delete(timer)) timer.callback();
    },
  };
}

const capabilities = { tools: {}, resources: {}, prompts: {} };
export const discovered = { result: { resultType: 'complete', supportedVersions: [MODERN], capabilities } };
export const initialized = ({ protocolVersion }) => ({ result: { protocolVersion, capabilities, serverInfo: ME } });
export const refusal = (code, data) => ({ error: { code, message: 'refused', data } });

/** `answers` maps a method to `{ result }` or `{ error }`, or to a function of its params. The rest draw silence. */
export function scripted(answers) {
  const clock = fakeClock();
  const sent = [];
  const errors = [];
  const see = judged(['client']);
  const say = (members) => transport.receive(JSON.stringify({ jsonrpc: '2.0', ...members }));
  const write = (text) => {
    see('client', text);
    const message = JSON.parse(text);
    sent.push(message);
    const given = answers[message.method];
    const answer = typeof given === 'function' ? given(message.params ?? {}) : given;
    if (answer) queueMicrotask(() => say({ id: message.id, ...answer }));
  };
  const transport = textTransport(write, { timers: clock });
  const receive = transport.receive.bind(transport);
  transport.receive = (text) => {
    see('server', text);
    receive(text);
  };
  return {
    clock,
    sent,
    errors,
    say,
    transport,
    methods: () => sent.map(({ method }) => method),
    connect: (options) => connect(transport, { ...ME, onError: (error) => errors.push(error), ...options }),
  };
}

/** A scripted server with its `client`, past negotiation, which is left out of `sent`. */
export async function connected(answers = {}, options = {}) {
  const server = scripted({ 'server/discover': discovered, initialize: initialized, ...answers });
  const client = await server.connect(options);
  server.sent.length = 0;
  return { ...server, client };
}
