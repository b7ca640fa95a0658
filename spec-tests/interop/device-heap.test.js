// The benchmark's measure of a device's heap. It is exact, so unlike a speed it can be held by a test.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { heap } from '../bench/measures/heap.js';

test("a device's server peaks within 384 KiB of native QuickJS in ordinary use, and 576 under hostile input", async (t) => {
  const samples = [];
  for await (const sample of heap.samples()) samples.push(sample);
  const [{ ordinaryPeakKiB, hostilePeakKiB }] = samples;
  t.diagnostic(`${ordinaryPeakKiB.toFixed(1)} and ${hostilePeakKiB.toFixed(1)} KiB`);
  assert.ok(ordinaryPeakKiB <= 384, `ordinary use takes ${ordinaryPeakKiB} KiB`);
  assert.ok(hostilePeakKiB <= 576, `hostile input takes ${hostilePeakKiB} KiB`);
});
