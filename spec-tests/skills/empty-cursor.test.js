// Some servers end a list with an empty `nextCursor`. It is followed, and is the end if it leads to no further page.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { RpcError } from 'baremcp/client';
import { readPages } from '../../dist/skills/pages.js';

const first = { items: ['a'], nextCursor: '' };
const refuse = () => Promise.reject(new RpcError(-32602, 'Invalid cursor'));

// Each row: what the empty cursor brings, the entries in all, and how often `onError` is told.
const CASES = {
  'the first page again': [() => first, ['a'], 1],
  'an empty page and the same cursor': [() => ({ items: [], nextCursor: '' }), ['a'], 1],
  'a refusal': [refuse, ['a'], 1],
  'a further page': [() => ({ items: ['b'] }), ['a', 'b'], 0],
};

function read(next, onError) {
  const client = { request: async (_, { cursor }) => (cursor === undefined ? first : next()) };
  return readPages(client, { method: 'skills/list', field: 'items', parse: String }, { onError });
}

for (const [name, [next, entries, reports]] of Object.entries(CASES)) {
  test(`an empty cursor that brings ${name} gives each entry once`, async () => {
    const errors = [];
    assert.deepEqual(await read(next, (error) => errors.push(error)), entries);
    assert.equal(errors.length, reports);
  });
}

test('an empty cursor that brings new entries and then itself is an error, not a loop', async () => {
  await assert.rejects(
    read(() => ({ items: ['b'], nextCursor: '' })),
    /repeats its cursor/,
  );
});
