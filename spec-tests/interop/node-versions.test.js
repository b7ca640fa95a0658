// The files of `npm test` under the later Nodes, from conda-forge.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { delimiter, dirname } from 'node:path';
import { test } from 'node:test';
import { condaProgram } from './support/conda.js';
import { inRoot } from './support/places.js';

const files = readdirSync(inRoot('spec-tests')).filter((name) => name.endsWith('.test.js'));

for (const major of [22, 24]) {
  test(`the tests pass on Node ${major}`, (t) => {
    const node = condaProgram('node', `nodejs=${major}`);
    const env = { ...process.env, PATH: dirname(node) + delimiter + process.env.PATH };
    const options = { cwd: inRoot(), env, encoding: 'utf8', maxBuffer: Infinity, timeout: 400_000 };

    const version = spawnSync('node', ['--version'], options).stdout.trim();
    assert.ok(version.startsWith(`v${major}.`), version);
    const { status, stdout, stderr } = spawnSync('node', ['spec-tests/run.js', '--test-reporter=spec'], options);
    // The report ends with its totals, and then the failures in full.
    const ending = stdout.slice(Math.max(stdout.lastIndexOf('ℹ tests '), 0));
    assert.equal(status, 0, ending + stderr);
    const passed = Number(/ℹ pass (\d+)/.exec(ending)?.[1]);
    assert.ok(passed > files.length, ending);
    t.diagnostic(`${version}: ${passed} passed in ${files.length} files`);
  });
}
