// The list behind every paged method: what a cursor stands for while entries come and go.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { PagedList } from '../../dist/server/paged-list.js';

function listOf(...keys) {
  const list = new PagedList();
  for (const key of keys) list.set(key, key);
  return list;
}

test('a cursor goes on from the same entry after others have come and gone', () => {
  const list = listOf('a', 'b', 'c', 'd');
  const { values, nextCursor } = list.page(undefined, 2);
  assert.deepEqual(values, ['a', 'b']);
  list.set('e', 'e');
  assert.deepEqual(list.page(nextCursor, 3), { values: ['c', 'd', 'e'], nextCursor: undefined });
  list.delete('a');
  list.delete('d');
  assert.deepEqual(list.page(nextCursor, 3), { values: ['c', 'e'], nextCursor: undefined });
});

test('a cursor whose entry has gone, or that was never given out, finds no page', () => {
  const list = listOf('a', 'b');
  const { nextCursor } = list.page(undefined, 1);
  list.delete('b');
  for (const cursor of [nextCursor, 'a', '', 0]) assert.equal(list.page(cursor, 1), undefined);
});

test('two readers, one ahead of the other, each get their own next page', () => {
  const list = listOf('a', 'b', 'c', 'd');
  const behind = list.page(undefined, 1).nextCursor;
  const ahead = list.page(undefined, 3).nextCursor;
  assert.deepEqual(list.page(behind, 1).values, ['b']);
  assert.deepEqual(list.page(ahead, 1).values, ['d']);
  assert.deepEqual(list.page(behind, 2).values, ['b', 'c']);
});

test('pages that are asked for twice cost one pass over the keys, and not one each', () => {
  const list = listOf(...Array.from({ length: 100 }, (_, n) => `key ${n}`));
  let reads = 0;
  const keys = new Proxy(list.keys(), { get: (target, name) => (reads++, target[name]) });
  list.keys = () => keys;
  for (let n = 0; n < 100; n++) {
    for (let time = 0; time < 2; time++) assert.deepEqual(list.page(`from:key ${n}`, 1).values, [`key ${n}`]);
  }
  assert.ok(reads < 1000, `${reads} reads`);
});
