// The commands of docs/tour.md run as printed and show what it says, and the demo plays its steps on every revision.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { REVISION_NAMES } from '../../dist/protocol/revisions.js';
import { assertQuoted, steps, tour } from '../support/tour.js';
import { inRoot, scratch } from './support/places.js';

const cwd = scratch();
symlinkSync(inRoot('dist'), join(cwd, 'dist'));
writeFileSync(join(cwd, 'package.json'), '{"type":"module"}');
for (const [, source, name] of tour.matchAll(/^```js\n(\/\/ (\S+)\n.*?)^```/gms))
  writeFileSync(join(cwd, name), source);

const [[, setUp], ...commands] = tour.matchAll(/^```sh\n(.*?)^```\n(?:\n```text\n(.*?)^```)?/gms);

function shell(script) {
  const env = { PATH: `${dirname(process.execPath)}:${process.env.PATH}`, HOME: cwd };
  const options = { cwd, env, encoding: 'utf8', timeout: 120_000 };
  const { stdout, status, error } = spawnSync('sh', ['-c', `exec 2>&1\n${setUp}${script}`], options);
  assert.ifError(error);
  return { status, lines: stdout.split('\n') };
}

for (const [at, [, script, shown]] of commands.entries()) {
  test(`command ${at + 1} shows what the tour says: ${script.split('\n')[0]}`, () => {
    assert.ok(shown, 'the tour shows no output for it');
    assertQuoted(shown, shell(script).lines, 'the output');
  });
}

for (const flag of ['', ...REVISION_NAMES.map((name) => ` --revision ${name}`)]) {
  test(`baremcp demo${flag} plays the steps of the tour with no input`, () => {
    const { status, lines } = shell(`baremcp demo${flag}`);
    assert.equal(status, 0, lines.join('\n'));
    assert.deepEqual(
      lines.filter((line) => /^\d+\. /.test(line)),
      steps.map(({ title }) => title),
    );
  });
}
