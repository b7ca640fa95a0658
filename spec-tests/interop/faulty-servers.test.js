// The check command on real subprocesses that each have one fault: the rule that it names, and its exit status.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { describe, test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { FAULTS } from '../support/faults.js';

const [cli, server] = ['../../dist/cli/main.js', '../support/faulty-server.js'].map((path) =>
  fileURLToPath(new URL(path, import.meta.url)),
);

function check(flags, row) {
  const args = [cli, 'check', '--json', '--strict', '--timeout', '4000', ...flags, '--', process.execPath, server, row];
  return new Promise((resolve) =>
    execFile(process.execPath, args, (error, stdout) => resolve({ status: error?.code ?? 0, stdout })),
  ).then(({ status, stdout }) => ({
    status,
    broken: JSON.parse(stdout)
      .rules.filter(({ broken }) => broken > 0)
      .map(({ rule }) => rule),
  }));
}

test('with no fault, the server is clean', async () => {
  assert.deepEqual(await check(['--call-tools'], 'none'), { status: 0, broken: [] });
});

describe('a process with one fault is caught by the rule for it', { concurrency: 3 }, () => {
  for (const [row, { id, revision, callTools }] of FAULTS.entries()) {
    test(id, async () => {
      const { status, broken } = await check(
        ['--revision', revision, ...(callTools ? ['--call-tools'] : [])],
        String(row),
      );
      assert.ok(
        broken.some((rule) => rule.id === id),
        `found only [${broken.map((rule) => rule.id).join()}]`,
      );
      assert.equal(status, broken.every(({ level }) => level === 'ADVICE') ? 0 : 1);
    });
  }
});
