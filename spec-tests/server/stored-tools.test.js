// A tool is stored as JSON until it is called, and again after each call on a server that takes only small messages.
// None of that may show on the wire.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { noTools, tool, withJsonSchema } from 'baremcp/server';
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
  'a root that has no type, and refers to itself': [
    { properties: { field: { $ref: '#' } }, maximum: 1 },
    1,
    '{"field":1}',
    2,
    /at most 1/,
  ],
  'a limit of Infinity': [around({ minimum: 1, maximum: Infinity }), 5, '{"field":5}', 0, /at least 1/],
  "a library's own check": [even, 2, '{"field":2}', 3, /is odd/],
};

for (const maxMessageBytes of [undefined, 4096]) {
  for (const [name, [input, good, seen, bad, issue]] of Object.entries(SCHEMAS)) {
    test(`a schema with ${name} holds at every call, with maxMessageBytes ${maxMessageBytes}`, async () => {
      const { call } = open(STATELESS, [echo, tool('t', { input }, show)], { maxMessageBytes });
      for (let count = 0; count < 2; count++) {
        assert.equal(textOf(await call('t', { field: good })), seen);
        assert.match(textOf(await call('t', { field: bad })), issue);
      }
    });
  }

  test(`a tool is listed alike before and after a call, and its output is checked, with maxMessageBytes ${maxMessageBytes}`, async () => {
    const described = { title: 'T', annotations: { readOnlyHint: true }, _meta: { 'example.com/note': null } };
    const output = around({ type: 'string' });
    const typed = tool('t', { ...described, output }, (args) => ({ structuredContent: args }));
    const { ask, call } = open(STATELESS, [typed, echo], { maxMessageBytes });
    const listed = { name: 't', ...described, inputSchema: { type: 'object' }, outputSchema: output };
    assert.deepEqual((await ask('tools/list')).result.tools[0], listed);
    assert.deepEqual((await call('t', { field: 'a' })).result.structuredContent, { field: 'a' });
    assert.match(textOf(await call('t', { field: 1 })), /Invalid structuredContent for t: .*must be a string/);
    assert.deepEqual((await ask('tools/list')).result.tools[0], listed);
  });

  test(`a later change to a tool's annotations is listed, with maxMessageBytes ${maxMessageBytes}`, async () => {
    const annotations = { readOnlyHint: true };
    const { ask, call } = open(STATELESS, [tool('t', { annotations }, show)], { maxMessageBytes });
    for (const readOnlyHint of [false, true]) {
      annotations.readOnlyHint = readOnlyHint;
      assert.deepEqual((await ask('tools/list')).result.tools[0].annotations, { readOnlyHint });
      await call('t');
    }
  });

  test(`a later change to a schema is neither listed nor checked, with maxMessageBytes ${maxMessageBytes}`, async () => {
    const input = around({ enum: ['a'] });
    const { ask, call } = open(STATELESS, [tool('t', { input }, show), echo], { maxMessageBytes });
    input.properties.field.enum.push('b');
    assert.deepEqual((await ask('tools/list')).result.tools[0].inputSchema, around({ enum: ['a'] }));
    assert.match(textOf(await call('t', { field: 'b' })), /must be one of "a"/);
  });
}

test('a tool stays prepared unless the server takes only small messages', async () => {
  const storedAfterCall = async (maxMessageBytes) => {
    const called = tool('t', {}, show);
    await open(STATELESS, [called], { maxMessageBytes }).call('t');
    return typeof called.stored;
  };
  assert.deepEqual([await storedAfterCall(16_384), await storedAfterCall(16_385)], ['string', 'object']);
});

test('a frozen tool can be called', async () => {
  const { call } = open(STATELESS, [Object.freeze(tool('t', {}, show))]);
  assert.deepEqual([textOf(await call('t', { a: 1 })), textOf(await call('t'))], ['{"a":1}', '{}']);
});

test('a schema whose type is undefined is listed as that of an object', async () => {
  const { ask } = open(STATELESS, [tool('t', { input: { type: undefined } }, show)]);
  assert.deepEqual((await ask('tools/list')).result.tools[0].inputSchema, { type: 'object' });
});

test('a refused add takes nothing away, not even a tool with an empty name', async (t) => {
  t.mock.method(console, 'warn', () => {});
  const { server, call } = open(STATELESS, [tool('', {}, show), echo]);
  assert.throws(() => server.add(noTools, echo), /already a tool "echo"/);
  assert.equal(textOf(await call('')), '{}');
});
