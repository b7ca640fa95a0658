// Each conversation of fixtures/recorded is replayed to the official peer that it was recorded from, and to ours.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { assertReplay } from '../../dist/check/index.js';
import { spawnServer } from '../../dist/node/index.js';
import { run, scratch } from './support/places.js';
import { BAREMCP, fileOf, RECORDINGS } from './support/recordings.js';

/** The events of one side, which leaves out how the two sides' lines happened to cross. */
const saidBy = (side, text) => text.split('\n').filter((line) => line.startsWith(`{"from":"${side}","message"`));

for (const { name, role, peer, client, server } of RECORDINGS) {
  const text = readFileSync(fileOf(name), 'utf8');

  test(`${name}: the installed peer is the recorded one, and the server does as recorded`, async () => {
    assert.deepEqual(JSON.parse(text.split('\n')[0]).peer, { role, ...peer() });
    const [command, ...args] = server();
    await assertReplay(text, spawnServer({ command, args }), { timeoutMs: 30_000 });
  });

  // A client that probes in a process of its own would need a recording of that process too.
  if (name === 'typescript-2-client-2026-07-28') continue;
  test(`${name}: with the mock for its server, the client does as recorded`, async () => {
    const again = join(scratch(), 'again.jsonl');
    const [command, ...args] = [...client(), ...BAREMCP, 'record', again, '--', ...BAREMCP, 'replay', fileOf(name)];
    await run(command, args);
    assert.deepEqual(saidBy('client', readFileSync(again, 'utf8')), saidBy('client', text));
  });
}
