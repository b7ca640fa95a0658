// A question pauses the timeouts of our own requests, but only while one of them may be waiting for its answer.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { PausableTimers } from '../../dist/client/pausable-timers.js';
import { PendingRequests } from '../../dist/jsonrpc/pending.js';

function setUp() {
  const running = new Set();
  const timers = new PausableTimers({
    setTimeout: (expire) => running.add(expire) && expire,
    clearTimeout: (expire) => running.delete(expire),
  });
  const pending = new PendingRequests(timers);
  return {
    running,
    send: () => void pending.request({ method: 'tools/call', timeoutMs: 100, send() {} }),
    answer: (id) => pending.settle({ kind: 'response', id, result: {} }),
    askForEver: () => void timers.whilePaused(() => new Promise(() => {})),
  };
}

void test('a question that is never answered pauses timeouts until the requests sent before it are settled', () => {
  const { running, send, answer, askForEver } = setUp();
  send();
  askForEver();
  send();
  askForEver();
  send();
  answer(1);
  assert.equal(running.size, 0);
  answer(2);
  assert.equal(running.size, 1);
});

void test('a question that comes while no request is unanswered pauses nothing', () => {
  const { running, send, askForEver } = setUp();
  askForEver();
  send();
  assert.equal(running.size, 1);
});

void test('timeouts may be cleared in any order, and twice, and the rest still pause and resume', async () => {
  for (const cleared of [[0], [1], [2], [0, 0], [1, 1], [2, 2], [1, 0, 1], [2, 1, 2], [0, 2, 0]]) {
    const running = new Set();
    const timers = new PausableTimers({
      setTimeout: (expire) => running.add(expire) && expire,
      clearTimeout: (expire) => running.delete(expire),
    });
    const timeouts = [0, 1, 2].map((n) => timers.setTimeout(() => n, 100));
    for (const n of cleared) timers.clearTimeout(timeouts[n]);
    timers.setTimeout(() => 3, 100);
    await timers.whilePaused(async () => assert.equal(running.size, 0));
    const resumed = Array.from(running, (expire) => expire());
    assert.deepEqual(
      resumed,
      [0, 1, 2, 3].filter((n) => !cleared.includes(n)),
    );
  }
});
