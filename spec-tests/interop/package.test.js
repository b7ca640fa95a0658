// The package as a user gets it, from a tarball and from git: the command runs, the README's examples work, and
// stack traces, declaration maps and the manual's links lead to files that are there.
import assert from 'node:assert/strict';
import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { before, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { PAGES, readPage } from '../support/manual.js';
import { userEnv } from './support/packed.js';
import { inRoot, run, scratch, tsc } from './support/places.js';

// A user's shell has none of what `npm run` and git hooks add, above all our own compiler on the PATH.
const env = { ...userEnv };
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
  await assertReadable(cwd);
}

/** What a reader follows from an install: links, "go to definition", and a stack trace. */
async function assertReadable(cwd) {
  const installed = (path) => pathToFileURL(join(cwd, 'node_modules/baremcp', path));
  const links = PAGES.flatMap((page) => {
    const prose = readPage(installed(page)).prose.replace(/`[^`\n]+`/g, 'code');
    return Array.from(prose.matchAll(/(?:\]\(|^\[[^\]]+\]: +)(?![a-z]+:)([^)\s]+)/gm), ([, link]) => ({ page, link }));
  });
  assert.ok(links.some(({ link }) => link.startsWith('../lib/')));
  const broken = links.filter(({ page, link }) => !existsSync(new URL(link, installed(page))));
  assert.deepEqual(broken, [], `add what these lead to to "files" in package.json: ${JSON.stringify(broken)}`);

  const declarations = readdirSync(installed('dist'), { recursive: true }).filter((file) => file.endsWith('.d.ts'));
  assert.notDeepEqual(declarations, []);
  for (const map of declarations.map((file) => installed(`dist/${file}.map`)))
    assert.ok(existsSync(new URL(JSON.parse(readFileSync(map, 'utf8')).sources[0], map)), map.href);

  writeFileSync(join(cwd, 'mistake.js'), `import { tool } from 'baremcp/server'; tool('add', {});`);
  await assert.rejects(
    run(process.execPath, ['--enable-source-maps', 'mistake.js'], { cwd, env }),
    /at .*node_modules\/baremcp\/lib\/server\/.*\.ts:\d+/,
  );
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
