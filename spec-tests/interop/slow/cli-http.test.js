// The command with `--url`, and the example servers with `--http`, run as people run them.
import assert from 'node:assert/strict';
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, describe, test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { connect } from '../../../dist/client/index.js';
import { httpTransport } from '../../../dist/http/index.js';
import { serveHttp } from '../../../dist/node/http.js';
import { createServer, tool } from '../../../dist/server/index.js';
import { UsageError } from '../../../dist/cli/command.js';
import { callCommand } from '../../../dist/cli/commands/call.js';
import { listCommand } from '../../../dist/cli/commands/list.js';
import { invocationOf, parseCommandLine } from '../../../dist/cli/usage.js';
import { withClient } from '../../../dist/cli/with-client.js';
import { NO_TOKENS } from '../../support/no-tokens.js';

const KEY = 'dummy-s3cret';
const built = (path) => fileURLToPath(new URL(`../../../dist/${path}.js`, import.meta.url));
const cwd = mkdtempSync(join(tmpdir(), 'baremcp-cli-http-'));
const run = (path, args) =>
  new Promise((resolve) => {
    execFile(
      process.execPath,
      [built(path), ...args],
      { cwd, env: NO_TOKENS, timeout: 30_000 },
      (error, stdout, stderr) => resolve({ status: error ? error.code : 0, stdout, stderr }),
    );
  });

const server = createServer({ name: 'keyed', version: '1' }, [tool('team', {}, (_, { principal }) => principal.id)]);
const authenticate = ({ header }) =>
  header('authorization') === `Bearer ${KEY}` ? { id: header('x-team') ?? 'no team' } : undefined;
const serving = await serveHttp(server, { auth: { authenticate } });
const { url } = serving;
after(() => serving.close());
after(() => rmSync(cwd, { recursive: true }));

/** What the command does up to its work, in this process. */
async function reach(...argv) {
  const line = parseCommandLine(argv, [listCommand, callCommand]);
  return withClient(invocationOf(line, line.command, new AbortController().signal), (client) => client.revision);
}

describe('--url', () => {
  const AUTH = ['--header', `Authorization: Bearer ${KEY}`];

  test('sends every header, and --trace shows the messages but no credential', async () => {
    const args = ['--url', `${url}?key=${KEY}`, ...AUTH, '--header', 'X-Team:a:b', '--header', ' x-team:  c\r'];
    const { status, stdout, stderr } = await run('cli/main', ['call', 'team', '--trace', ...args]);
    assert.deepEqual([status, stdout], [0, 'a:b, c\n']);
    assert.match(stderr, /→ .*tools\/call.*\n← /);
    assert.ok(!stderr.includes(KEY));
  });

  test('speaks either era', async () => {
    assert.equal(await reach('list', '--url', url, ...AUTH), '2026-07-28');
    assert.equal(await reach('list', '--url', url, ...AUTH, '--revision', '2025-06-18'), '2025-06-18');
  });

  const refuses = (argv, message, isUsage) =>
    assert.rejects(reach(...argv), (error) => {
      assert.match(error.message, message);
      assert.ok(!error.message.includes(KEY), error.message);
      return error instanceof UsageError === isUsage;
    });

  for (const [what, args, message] of [
    ['no target', [], /no server was named; give --url/],
    ['a URL and a command', ['--url', url, '--', 'node'], /more than one server/],
    ['two URLs', ['--url', url, '--url', url], /more than one server/],
    ['a header without a URL', [...AUTH, '--', 'node'], /--header needs --url/],
    ['a header without a colon', ['--url', url, ...AUTH, '--header', `Bearer ${KEY}`], /number 2 needs a name/],
    ['a header without a name', ['--url', url, '--header', `: ${KEY}`], /--header needs a name/],
    ['an unquoted header', ['--url', url, '--header', 'X-Key:', KEY], /quoted whole/],
    ['a half-quoted header', ['--url', url, '--header', 'Authorization:Bearer', KEY], /quote each header whole/],
    ['a header with a bad name', ['--url', url, '--header', `(${KEY}): a`], /name of a header/],
    ['a header of two lines', ['--url', url, '--header', `K: ${KEY}\nL: b`], /header k must be one line/],
    ['a URL without a scheme', ['--url', `${url.slice(7)}?${KEY}`], /start with http/],
    ['a URL with a password', ['--url', url.replace('//', `//me:${KEY}@`)], /credentials in a header/],
  ]) {
    test(`${String(what)} is wrong usage`, () => refuses(['list', args].flat(), message, true));
  }

  test('the rest of a half-quoted header is not shown as an unknown command', () =>
    refuses(['--header', 'Authorization:Bearer', KEY, 'list', '--url', url], /unknown command;/, true));

  test('the rest of a half-quoted header is not shown as a bad key=value', async () => {
    const args = ['call', 'team', '--url', url, '--header', 'Authorization:Bearer', KEY];
    const { status, stderr } = await run('cli/main', args);
    assert.equal(status, 2);
    assert.ok(!stderr.includes(KEY), stderr);
  });

  for (const [what, args, message] of [
    ['401 without a header', [url], /status 401.*send credentials/],
    ['401 with a header', [url, '--header', `Authorization: Basic ${KEY}`], /status 401.*check the credentials/],
    ['404', [`${url}/${KEY}`], /status 404.*check the path/],
  ]) {
    test(`${String(what)} says what to do`, () => refuses(['list', '--url', args].flat(), message, false));
  }

  test('a refused connection says what to do', async () => {
    const gone = await serveHttp(server);
    await gone.close();
    await refuses(['list', '--url', gone.url], /could not be reached.*check that the server is running/, false);
  });
});

for (const name of ['echo', 'notes']) {
  describe(`the ${name} example`, { concurrency: true }, () => {
    test('with --http says where it listens, and answers there', async (t) => {
      const child = spawn(process.execPath, [built(`examples/${name}`), '--http', '0'], { cwd });
      t.after(() => child.kill());
      const [where] = /http:\S+/.exec(await once(child.stderr, 'data'));
      const client = await connect(httpTransport(where), { name: 'test', version: '1' });
      assert.equal(client.serverInfo.name, name);
      await client.close();
    });

    for (const [what, args, status, message] of [
      ['--help', ['--help'], 0, /^Usage/],
      ['an unknown flag', ['--htpp=3000'], 2, /^Usage/],
      ['a missing port', ['--http'], 2, /^Usage/],
      ['a port out of range', ['--http', '65536'], 2, /0 to 65535/],
      ['a port in use', ['--http', new URL(url).port], 1, /^Cannot serve.*already in use/],
    ]) {
      test(`answers ${String(what)} in one line`, async () => {
        const ran = await run(`examples/${name}`, args);
        assert.equal(ran.status, status);
        assert.match(status ? ran.stderr : ran.stdout, message);
        assert.match(ran.stdout + ran.stderr, /^.+\n$/);
      });
    }
  });
}

test('the echo example imports only the server and stdio at its start', () => {
  const imports = readFileSync(built('examples/echo'), 'utf8').matchAll(/^import .*['"](.+)['"]/gm);
  assert.deepEqual(
    Array.from(imports, ([, from]) => from),
    ['baremcp/node', 'baremcp/server'],
  );
});
