// The recording as a test.
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { assertReplay } from 'baremcp/check';
import { memoryTransport } from 'baremcp/node';
import { server } from './tables.js';

await test('a booking goes as recorded', () =>
  assertReplay(readFileSync('book.jsonl', 'utf8'), memoryTransport(server)));
