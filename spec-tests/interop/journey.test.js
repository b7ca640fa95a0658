// A new user's first day with the packed package: a server with a Zod tool and a question, served over HTTP, driven
// from a host, checked, and recorded as a regression test. The programs are in journey/; each step builds on the last.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { after, before, test } from 'node:test';
import { installPacked, userEnv } from './support/packed.js';
import { inInterop, inRoot, run, scratch, tsc } from './support/places.js';

const cwd = scratch();
const env = { ...userEnv, BAREMCP_TOKENS: join(cwd, 'tokens.json') };
const node = (...args) => run(process.execPath, args, { cwd, env });
const baremcp = (...args) => run('npx', ['--no', '--', 'baremcp', ...args], { cwd, env });
const read = (name) => readFileSync(join(cwd, name), 'utf8');
const write = (name, text) => writeFileSync(join(cwd, name), text);
const book = async (entry) => {
  write('mcp.json', JSON.stringify({ mcpServers: { tables: { ...entry, trusted: true } } }));
  return JSON.parse(await node('host.js'));
};

let serving;
let url;

before(async () => {
  await installPacked(cwd);
  symlinkSync(inInterop('node_modules/zod'), join(cwd, 'node_modules/zod'));
  cpSync(inInterop('journey'), cwd, { recursive: true });
});
after(() => serving?.kill());

test('the installed package has the manual', () => {
  assert.deepEqual(readdirSync(join(cwd, 'node_modules/baremcp/docs')), readdirSync(inRoot('docs')));
});

test('the programs and every entry point compile strictly, with and without skipLibCheck and the DOM', async () => {
  const { exports } = JSON.parse(read('node_modules/baremcp/package.json'));
  const entries = Object.keys(exports).filter((path) => !path.endsWith('.json'));
  write('entries.ts', entries.map((path, at) => `export * as entry${at} from 'baremcp${path.slice(1)}';\n`).join(''));
  const sources = readdirSync(cwd).filter((name) => name.endsWith('.ts'));
  const strictly = ['--exactOptionalPropertyTypes', '--noUncheckedIndexedAccess', '--verbatimModuleSyntax'];
  for (const lib of ['es2022', 'es2022,dom']) {
    for (const skip of ['true', 'false'])
      await tsc([...strictly, '--lib', lib, '--skipLibCheck', skip, ...sources], { cwd });
  }
});

test('a host drives the server over HTTP, with approval and a question', { timeout: 60_000 }, async () => {
  serving = spawn(process.execPath, ['serve.js'], { cwd, env, stdio: ['ignore', 'pipe', 'inherit'] });
  [url] = await once(createInterface(serving.stdout), 'line');
  assert.deepEqual(await book({ url }), {
    withheld: [],
    asked: ['tables: How many guests?'],
    said: ['Soup', 'Booked for 4 at 19', 'The call of tables__book was not approved, and did not run.'],
  });
});

test('the server passes a strict check, and calling its tools tries more rules', async () => {
  const kept = async (...flags) => {
    const { rules } = JSON.parse(await baremcp('check', '--strict', '--json', ...flags, '--url', url));
    return rules.filter(({ status }) => status === 'kept').length;
  };
  assert.ok((await kept('--call-tools')) > (await kept()));
});

test('a recording with the question in it passes as a regression test, and serves as a mock', async () => {
  const { said } = await book({ command: 'node_modules/.bin/baremcp', args: ['record', 'book.jsonl', '--url', url] });
  assert.equal(said[1], 'Booked for 4 at 19');
  assert.match(read('book.jsonl'), /How many guests/);
  await baremcp('check', '--strict', 'book.jsonl');
  assert.match(await node('--test', '--test-reporter=tap', 'regression.js'), /^# pass 1$/m);
  assert.deepEqual((await book({ command: 'node_modules/.bin/baremcp', args: ['replay', 'book.jsonl'] })).said, said);
});

test('once the server has changed, the test says where, and the host withholds the tool', async () => {
  write('tables.js', read('tables.js').replace('How many guests', 'How many people').replace('Book a', 'Reserve a'));
  await assert.rejects(
    node('--test', '--test-reporter=spec', 'regression.js'),
    /line \d+ at \/result\/inputRequests\/guests\/params\/message: expected "How many guests\?", got "How many people\?"/,
  );
  const { withheld, asked } = await book({ command: process.execPath, args: ['stdio.js'] });
  assert.deepEqual({ withheld, asked }, { withheld: ['tables__book: changed'], asked: [] });
});

test('the same server runs a task', async () => {
  assert.equal((await baremcp('call', 'brew', '--url', url)).trim(), 'The tea is ready.');
});
