// Every ts and js block of the manual compiles under a strict tsc, and runs as printed: to its end, or until it has
// answered a real client. Each page is a folder, in which a block has the name on its first line, or else its number.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { after, before, describe, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { connect } from '../../dist/client/index.js';
import { httpTransport } from '../../dist/http/index.js';
import { spawnServer } from '../../dist/node/index.js';
import { token } from '../support/issuer.js';
import { located, PAGES, readPage } from '../support/manual.js';
import { listening } from './support/listening.js';
import { API_KEY, RESOURCE, startOutside } from './support/outside.js';
import { inInterop, inRoot, run, scratch, tsc } from './support/places.js';

/** The blocks that another test of this folder runs as printed. */
const RUN_ELSEWHERE = {
  'package.test.js': ['README/1', 'README/2'],
  'http-manual.test.js': ['adder', 'serve', 'express', 'worker', 'client', 'keyed'].map((name) => `docs/http/${name}`),
  'embedding.test.js': ['adder', 'guest', 'quickjs', 'worker', 'page', 'socket'].map(
    (name) => `docs/embedding/${name}`,
  ),
  'migrating.test.js': ['docs/migrating/contacts'],
  'frameworks.test.js': ['shop', 'accounts', 'express', 'fastify', 'hono'].map((name) => `docs/frameworks/${name}`),
  'replicas.test.js': ['docs/replicas/replica'],
  'serial.test.js': ['docs/embedding/device', 'docs/embedding/serial'],
  'tour.test.js': ['docs/tour/tiny'],
};

/** How each of the others is run, and what it must do. */
const RUNS = {
  'docs/server/1': serves(async (client) => {
    assert.deepEqual((await client.callTool('temperature', {})).structuredContent, { celsius: -3 });
    assert.equal((await client.readResource('weather://Oslo')).contents[0].text, '-3');
    assert.match((await client.getPrompt('packing', { city: 'Oslo' })).messages[0].content.text, /pack for Oslo/);
  }),
  'docs/server/shop': serves(async (client) => {
    const names = (await client.listTools()).map(({ name }) => name);
    assert.deepEqual(names, ['describe_products']);
    assert.equal(await said(client, 'describe_products'), 'The table of products');
  }),
  'docs/server/reports': serves(async (client) => {
    const argument = { name: 'city', value: 'B', chosen: { country: 'Norway' } };
    assert.deepEqual((await client.complete({ template: 'weather://{country}/{city}' }, argument)).values, ['Bergen']);
  }),
  'docs/server/clock': serves(async (client) => assert.match(await said(client, 'now'), /^\d{4}-.+Z$/)),
  'docs/skills-client/1': prints(/^3 minutes\n\[ 'kitchen skill:\/\/tea\/SKILL.md' ]\n$/),
  'docs/client/1': prints(/^2026-07-28 .+name: 'now'.+text: '\d{4}-/s),
  'docs/transports/port': prints(/text: 'Hello\.' } ]\nthe port closed during tools\/call\n$/),
  'docs/frameworks/as-user': prints(/text: 'one, any language'/),
  'docs/schema/1': prints(/^\[ 'limit: must be at most 1000, got 5000' \]\n$/),
  'docs/schema/typed': prints(/^2\n$/),
  'docs/schema/mini': serves(async (client) => {
    assert.deepEqual((await client.listTools())[0].inputSchema.required, ['name', 'email']);
    const ada = { name: ' Ada ', email: 'ada@example.com' };
    assert.equal(await said(client, 'invite', ada), 'Invited Ada <ada@example.com> for 1.');
    assert.match(await said(client, 'invite', { ...ada, email: 'ada' }), /^Invalid arguments for invite: email: /);
  }),
  'docs/changes/1': prints(/uri: 'game:\/\/score'.+list: 'tools'.+text: '1'/s),
  'docs/asking/tables': serves(async (client) => assert.equal(await said(client, 'book'), 'Booked for 2')),
  async 'docs/asking/indexer'(block, t) {
    const roots = () => [{ uri: 'file:///projects/demo' }];
    let onStderr;
    const logged = new Promise((resolve) => (onStderr = resolve));
    const transport = spawnServer({ command: process.execPath, args: argsOf(block), ...settingOf(block), onStderr });
    const client = await connect(transport, { ...READER, roots, revision: '2025-11-25' });
    t.after(() => client.close());
    assert.match(await logged, /file:\/\/\/projects\/demo/);
  },
  async 'docs/asking/drive'(block, t) {
    const transport = spawnServer({ command: process.execPath, args: argsOf(block), ...settingOf(block) });
    const asked = { capabilities: { elicitation: { url: {} } }, elicit: () => ({ action: 'accept' }) };
    const client = await connect(transport, { ...READER, ...asked, revision: '2025-11-25' });
    t.after(() => client.close());
    await assert.rejects(client.callTool('files', {}), { code: -32042 });
  },
  async 'docs/asking/visitor'(block) {
    const program = `import { options } from './visitor.js';
      console.log((await options.elicit({ mode: 'url', url: 'https://example.com' }, { onCancel() {} })).action);`;
    const child = spawn(process.execPath, ['--input-type=module', '-e', program], settingOf(block));
    assert.match(String(await once(child.stderr, 'data')), /Visit https:\/\/example\.com\/\?/);
    child.stdin.end('y\n');
    assert.equal(await text(child.stdout), 'accept\n');
  },
  async 'docs/relay/gateway'(block, t) {
    const { line: url } = await listening(t, process.execPath, argsOf(block), settingOf(block));
    const client = await connect(httpTransport(url), READER);
    assert.equal(await said(client, 'add_note', { text: 'hello' }), 'saved note 1');
    await client.close();
  },
  'docs/skills/folder': serves(async (client) => assert.match(await refundsSkill(client), /Refund within a week/)),
  'docs/skills/values': serves(async (client) => assert.match(await refundsSkill(client), /Answer as in examples/)),
  'docs/asking/diner': prints(/^How many guests\?\n.+Booked for 4/s),
  'docs/tasks/kitchen': serves(async (client) => assert.equal(await said(client, 'brew'), 'The tea is ready.')),
  'docs/tasks/2': prints(/Steeping.+The tea is ready.+status: 'working'/s),
  'docs/apps/1': serves(async (client) => assert.match(await said(client, 'find_stores'), /Storgata 1/)),
  'docs/migrating/1': serves(async (client) => assert.equal(await said(client, 'add', { a: 2, b: 3 }), '5')),
  'docs/host/1': prints(/state: 'ready'.+notes__add_note.+saved note 1/s),
  'docs/config/1': prints(/^notes ready \ntracker ready \n$/),
  'docs/agent/1': prints(/^done saved note 1\n$/),
  'docs/check/1': prints(/^$/),
  'docs/transcripts/1': prints(/^# pass 1$/m),
  'docs/transcripts/2': prints(/^$/),

  async 'docs/oauth-client/1'(block, t) {
    const printed = await logsIn(block, t, (address, child) => child.stdin.end(`${address}\n`));
    assert.match(printed, /remote_tool/);
  },
  async 'docs/cli/1'(block, t) {
    await logsIn(block, t, (address) => fetch(address));
    assert.match(readFileSync(settingOf(block).env.BAREMCP_TOKENS, 'utf8'), /access\/secret/);
  },
  async 'docs/oauth-server/1'(block, t) {
    const { line: url } = await listening(t, process.execPath, argsOf(block), settingOf(block));
    const claims = { iss: 'https://login.example.com', aud: 'https://notes.example.com/mcp', scope: 'notes:read' };
    const client = await connect(httpTransport(url, { headers: { authorization: `Bearer ${token(claims)}` } }), READER);
    assert.equal(await said(client, 'whoami'), 'You are https://login.example.com#one');
    await assert.rejects(client.callTool('clear_notes', {}), { status: 403 });
    await client.close();
  },
  async 'docs/oauth-server/2'(block) {
    const { introspect } = await import(pathToFileURL(join(project, `${block}.js`)).href);
    const verify = introspect(
      `${outside.url}/${encodeURIComponent('https://login.example.com/introspect')}`,
      'Basic x',
    );
    assert.deepEqual(await verify(API_KEY, RESOURCE), { id: 'one', scopes: ['read', 'write'] });
    assert.equal(await verify(API_KEY, 'https://other.example.com/mcp'), undefined);
    assert.equal(await verify('unknown', RESOURCE), undefined);
  },
};

/** The types of what the pages leave to the reader, and of Express, which comes with none. */
const SURROUNDINGS = {
  'docs/replicas/server.d.ts': `export const server: import('baremcp/server').Server;`,
  'surroundings.d.ts': `declare module 'express' {
      type Handler = (request: any, response: any, next: () => void) => unknown;
      type App = { use(handler: Handler): void; all(path: string, handler: Handler): void; listen: Function };
      const express: { (): App; json(options?: object): Handler };
      export default express;
    }
    declare var write: (text: string) => void, receive: (text: string) => void;`,
};

const READER = { name: 'reader', version: '1.0.0' };
const project = scratch();
const outside = await startOutside();
after(() => outside.close());

const fenced = (page, ...languages) => readPage(located(page)).blocks.filter((one) => languages.includes(one.language));
const blocks = PAGES.flatMap((page) =>
  fenced(page, 'ts', 'js', 'typescript', 'javascript').map(({ language, code }, at) => {
    const id = `${page.replace(/\.md$/, '')}/${/^\/\/ ([\w-]+)\.[jt]s\n/.exec(code)?.[1] ?? at + 1}`;
    return { id, file: `${id}.${language[0]}s`, code };
  }),
);

test('every block is run by one test', () => {
  const covered = [...Object.keys(RUNS), ...Object.values(RUN_ELSEWHERE).flat()];
  assert.deepEqual(blocks.map(({ id }) => id).sort(), covered.sort());
});

describe('against the package', () => {
  let typeErrors;
  // The compiler emits despite errors, so one block's fault does not hide how the others run.
  before(async () => {
    await compile().catch((error) => (typeErrors = error));
    await furnish();
  });
  test('every block compiles', () => assert.ifError(typeErrors));
  for (const [block, check] of Object.entries(RUNS)) test(`${block} runs`, { timeout: 60_000 }, (t) => check(block, t));
});

async function compile() {
  const sources = { ...Object.fromEntries(blocks.map(({ file, code }) => [file, code])), ...SURROUNDINGS };
  for (const [file, code] of Object.entries(sources)) save(`source/${file}`, code);
  save('package.json', '{"type":"module"}');
  mkdirSync(join(project, 'node_modules/@anthropic-ai'), { recursive: true });
  symlinkSync(inRoot(), join(project, 'node_modules/baremcp'));
  for (const name of [
    '@anthropic-ai/sdk',
    '@hono',
    'esbuild',
    'fastify',
    'hono',
    'quickjs-emscripten',
    'redis',
    'zod',
    'zod-to-json-schema',
  ])
    symlinkSync(inInterop(`node_modules/${name}`), join(project, 'node_modules', name));
  const flags = ['--allowJs', '--checkJs', '--skipLibCheck', '--rootDir', '.', '--outDir', '..'];
  // A project from `tsc --init`, as docs/start.md makes one, has this too.
  await tsc([...flags, '--exactOptionalPropertyTypes', ...Object.keys(sources)], { cwd: join(project, 'source') });
}

/** Gives each page the files that it supposes its reader to have. `notes.js` is the README's server. */
async function furnish() {
  for (const page of ['host', 'config', 'agent', 'transcripts', 'relay'])
    copyFileSync(join(project, 'README/1.js'), join(project, `docs/${page}/notes.js`));
  const notes = { command: 'node', args: ['notes.js'] };
  save('docs/host/mcp.json', JSON.stringify({ mcpServers: { notes } }));
  save('docs/agent/mcp.json', JSON.stringify({ mcpServers: { notes: { ...notes, autoApprove: ['add_note'] } } }));
  save(
    'docs/skills/skills/refunds/SKILL.md',
    '---\nname: refunds\ndescription: Use for refunds.\n---\nRefund within a week.',
  );
  save('docs/config/mcp.json', fenced('docs/config.md', 'jsonc')[0].code);
  save('docs/check/server.js', `import ${JSON.stringify(pathToFileURL(inRoot('dist/examples/echo.js')))};`);
  const baremcp = inRoot('dist/cli/main.js');
  const recorder = ['node', baremcp, 'record', 'notes.jsonl', '--', 'node', 'notes.js'];
  await run('node', [baremcp, 'call', 'add_note', 'text=hello', '--', ...recorder], settingOf('docs/transcripts/1'));
}

function save(path, content) {
  mkdirSync(dirname(join(project, path)), { recursive: true });
  writeFileSync(join(project, path), content);
}

function argsOf(block) {
  return ['--require', inInterop('support/stand-in.cjs'), `${basename(block)}.js`];
}

/** A block's folder, and an environment with nothing of the tester's but a way to find Node. */
function settingOf(block) {
  const cwd = join(project, dirname(block));
  const env = {
    PATH: dirname(process.execPath),
    HOME: cwd,
    PORT: '0',
    STAND_IN: outside.url,
    BAREMCP_TOKENS: join(cwd, 'tokens.json'),
    TRACKER_KEY: API_KEY,
    ANTHROPIC_API_KEY: API_KEY,
    ANTHROPIC_BASE_URL: 'https://model.example.com',
    ANTHROPIC_MODEL: 'scripted',
  };
  return { cwd, env };
}

/** A program that ends by itself, with status 0. */
function prints(expected) {
  return async (block, { signal }) =>
    assert.match(await run(process.execPath, argsOf(block), { ...settingOf(block), signal }), expected);
}

/** A server on stdio, whose user accepts each form as it stands. */
function serves(use) {
  return async (block, t) => {
    const transport = spawnServer({ command: process.execPath, args: argsOf(block), ...settingOf(block) });
    const client = await connect(transport, { ...READER, elicit: () => ({ action: 'accept', content: {} }) });
    t.after(() => client.close());
    await use(client);
  };
}

/** Runs a program that shows a login page on stderr, and gives `finish` the redirect. Resolves to its stdout. */
async function logsIn(block, t, finish) {
  const child = spawn(process.execPath, argsOf(block), settingOf(block));
  t.after(() => child.kill());
  const ended = Promise.all([text(child.stdout), once(child, 'close')]);
  const shown = String(await once(child.stderr, 'data'));
  const [page] = /https:\S+\/authorize\S+/.exec(shown) ?? assert.fail(shown);
  await finish(outside.approve(page), child);
  const [printed, [status]] = await ended;
  assert.equal(status, 0);
  return printed;
}

async function refundsSkill(client) {
  return (await client.readResource('skill://refunds/SKILL.md')).contents[0].text;
}

async function said(client, name, args = {}) {
  return (await client.callTool(name, args)).content[0].text;
}
