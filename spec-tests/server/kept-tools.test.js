// A tool is kept as JSON until it is called, and again after each call on a server with more tools than `maxInFlight`.
// None of that may show on the wire.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { tool, withJsonSchema } from 'baremcp/server';
import { echo, open, STATELESS } from '../support/raw-client.js';

const around = (field) => ({ type: 'object', properties: { field } });
const show = (args) => JSON.stringify(args);
const textOf = ({ result, error }) => error?.message ?? result.content[0].text;

/** A library's schema that takes only even numbers, which its JSON Schema does not say. */
const even = withJsonSchema(
  { '~standard': { validate: (value) => (value.field % 2 ? { issues: [{ message: 'is odd' }] } : { value }) } },
  around({ type: 'number' }),
);

// Each row: the schema, a value that passes with what the handler sees, and one that fails with its issue.
const SCHEMAS = {
  'a default': [around({ enum: ['a', 'b'], default: 'b' }), undefined, '{"field":"b"}', 'c', /one of "a","b"/],
  'a pattern': [around({ pattern: '^a' }), 'ab', '{"field":"ab"}', 'b', /must be like/],
  'a reference': [{ ...around({ $ref: '#/$defs/n' }), $defs: { n: { maximum: 1 } } }, 1, '{"field":1}', 2, /at most 1/],
  'a limit of Infinity': [around({ minimum: 1, maximum: Infinity }), 5, '{"field":5}', 0, /at least 1/],
  "a library's own check": [even, 2, '{"field":2}', 3, /is odd/],
};

for (const maxInFlight of [undefined, 1]) {
  for (const [name, [input, good, seen, bad, issue]] of Object.entries(SCHEMAS)) {
    test(`a schema with ${name} holds at every call, with maxInFlight ${maxInFlight}`, async () => {
      const { call } = open(STATELESS, [echo, tool('t', { input }, show)], { maxInFlight });
      for (let count = 0; count < 2; count++) {
        assert.equal(textOf(await call('t', { field: good })), seen);
        assert.match(textOf(await call('t', { field: bad })), issue);
      }
    });
  }

  test(`a tool is listed alike before and after a call, and its output is checked, with maxInFlight ${maxInFlight}`, async () => {
    const described = { title: 'T', annotations: { readOnlyHint: true }, _meta: { 'example.com/note': null } };
    const output = around({ type: 'string' });
    const typed = tool('t', { ...described, output }, (args) => ({ structuredContent: args }));
    const { ask, call } = open(STATELESS, [typed, echo], { maxInFlight });
    const listed = { name: 't', ...described, inputSchema: { type: 'object' }, outputSchema: output };
    assert.deepEqual((await ask('tools/list')).result.tools[0], listed);
    assert.deepEqual((await call('t', { field: 'a' })).result.structuredContent, { field: 'a' });
    assert.match(textOf(await call('t', { field: 1 })), /Invalid structuredContent for t: .*must be a string/);
    assert.deepEqual((await ask('tools/list')).result.tools[0], listed);
  });

  test(`a later change to a schema is neither listed nor checked, with maxInFlight ${maxInFlight}`, async () => {
    const input = around({ enum: ['a'] });
    const { ask, call } = open(STATELESS, [tool('t', { input }, show), echo], { maxInFlight });
    input.properties.field.enum.push('b');
    assert.deepEqual((await ask('tools/list')).result.tools[0].inputSchema, around({ enum: ['a'] }));
    assert.match(textOf(await call('t', { field: 'b' })), /must be one of "a"/);
  });
}

test('a tool stays prepared only on a server that may run all its tools at once', async () => {
  const keptAfterCall = async (maxInFlight) => {
    const called = tool('t', {}, show);
    await open(STATELESS, [called, echo], { maxInFlight }).call('t');
    return typeof called.kept;
  };
  assert.deepEqual([await keptAfterCall(1), await keptAfterCall(2)], ['string', 'object']);
});
