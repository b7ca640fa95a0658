// A wrapper may hand an interactive handler a call of its own making, and the handler gets what the wrapper put there.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { interactive, tool } from 'baremcp/server';
import { open, STATELESS } from '../support/raw-client.js';

const log = () => {};
const DECORATIONS = {
  'a proxy': (call) => new Proxy(call, { get: (_, name) => (name === 'log' ? log : call[name]) }),
  'a defined property': (call) => Object.defineProperty(call, 'log', { value: log }),
  'an object that inherits from it': (call) => Object.create(call, { log: { value: log } }),
  'a spread': (call) => ({ ...call, log }),
};

for (const [name, decorate] of Object.entries(DECORATIONS)) {
  test(`an interactive handler sees the call through ${name}`, async () => {
    const handler = interactive((_, call) => (call.log === log ? `decorated ${call.method}` : 'plain'));
    const { call } = open(STATELESS, [tool('t', {}, (args, given) => handler(args, decorate(given)))]);
    assert.equal((await call('t')).result.content[0].text, 'decorated tools/call');
  });
}
