// The package as a user gets it, from a tarball and from git: the command runs, and the README's examples work.
import assert from 'node:assert/strict';
import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { before, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { inRoot, run, scratch, tsc } from './support/places.js';

// A user's shell has none of what `npm run` and git hooks add, above all our own compiler on the PATH.
const env = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^(npm_(package|lifecycle|config_local_prefix)|GIT_|NODE_TEST)/.test(name),
  ),
);
env.PATH = env.PATH.split(':')
  .filter((folder) => !folder.includes('node_modules'))
  .join(':');
const npm = (cwd, ...args) => run('npm', args, { cwd, env });
const git = (cwd, ...args) => run('git', args, { cwd, env });

const repository = scratch();
const examples = Array.from(
  readFileSync(inRoot('README.md'), 'utf8').matchAll(/^```ts\n(.*?)^```$/gms),
  ([, code]) => code,
);

// A repository of the working tree as it stands, with nothing installed or built.
before(async () => {
  const files = await git(inRoot(), 'ls-files', '-z', '--cached', '--others', '--exclude-standard');
  for (const file of files.split('\0'))
    if (file && existsSync(inRoot(file))) cpSync(inRoot(file), join(repository, file));
  await git(repository, 'init');
  await git(repository, 'add', '.');
  await git(
    repository,
    '-c',
    'user.name=test',
    '-c',
    'user.email=test@example.invalid',
    '-c',
    'commit.gpgsign=false',
    'commit',
    '--no-verify',
    '-m',
    'Snapshot',
  );
});

function assertDemo(output) {
  for (const shown of [
    'initialize',
    'server/discover',
    'tools/call',
    'resources/read',
    'prompts/get',
    '-32601',
    '-32602',
  ]) {
    assert.ok(output.includes(shown), `the demo does not show ${shown}:\n${output}`);
  }
}

async function installAndUse(source) {
  const cwd = scratch();
  writeFileSync(join(cwd, 'package.json'), '{"private":true,"type":"module"}');
  await npm(cwd, 'install', '--no-audit', '--no-fund', source);
  assert.deepEqual(
    readdirSync(join(cwd, 'node_modules')).filter((name) => !name.startsWith('.')),
    ['baremcp'],
  );
  assertDemo(await run(join(cwd, 'node_modules/.bin/baremcp'), ['demo'], { cwd, env }));

  const { exports } = JSON.parse(readFileSync(inRoot('package.json'), 'utf8'));
  const entries = Object.keys(exports).filter((path) => !path.endsWith('.json'));
  const sources = {
    'entries.ts': entries.map((path, at) => `export * as entry${at} from 'baremcp${path.slice(1)}';\n`).join(''),
    ...Object.fromEntries(examples.map((code, at) => [['notes.ts', 'client.ts'][at] ?? `example-${at}.ts`, code])),
  };
  for (const [name, code] of Object.entries(sources)) writeFileSync(join(cwd, name), code);
  await tsc(Object.keys(sources), { cwd });
  await run(process.execPath, ['entries.js'], { cwd, env });
  const printed = await run(process.execPath, ['client.js'], { cwd, env });
  assert.match(printed, /saved/i);
  assert.doesNotMatch(printed, /isError/);
}

test('a fresh clone runs the demo by `npm start` alone, and its tarball works elsewhere', async () => {
  const [clone, packed] = [scratch(), scratch()];
  await git(clone, 'clone', repository, '.');
  assertDemo(await npm(clone, 'start'));
  assert.equal(await git(clone, 'status', '--porcelain'), '');
  await npm(clone, 'pack', '--pack-destination', packed);
  await installAndUse(join(packed, readdirSync(packed)[0]));
});

test('the package installs from a git URL and works', () => installAndUse(`git+${pathToFileURL(repository).href}`));
