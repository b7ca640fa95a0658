// Loading takes most of a short run, so the command loads only what its line needs. V8's coverage names each module.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { serveHttp } from 'baremcp/node/http';
import { createServer, tool } from 'baremcp/server';
import '../support/no-tokens.js';
import { writeTree } from '../support/tree.js';

const dist = new URL('../../dist/', import.meta.url).href;
const inDist = (path) => fileURLToPath(dist + path);

/** Runs the command. Gives what it printed, the files of commands that it loaded, and the folders of all the rest. */
async function run(...args) {
  const coverage = writeTree({});
  const env = { ...process.env, NODE_V8_COVERAGE: coverage };
  const running = promisify(execFile)(process.execPath, [inDist('cli/main.js'), ...args], { env });
  const { stdout } = await running;
  // A server that the command starts writes a file there too.
  const own = readdirSync(coverage).find((name) => name.startsWith(`coverage-${running.child.pid}-`));
  const { result } = JSON.parse(readFileSync(join(coverage, own), 'utf8'));
  const paths = result.flatMap(({ url }) => (url.startsWith(dist) ? url.slice(dist.length) : []));
  const commands = paths.flatMap((path) => /^cli\/commands\/(.+)\.js$/.exec(path)?.[1] ?? []);
  const folders = [...new Set(paths.map((path) => path.split('/')[0]))];
  return { stdout, commands, folders: folders.sort((a, b) => a.localeCompare(b)).join(' ') };
}

test('--version loads no command, and neither half', async () => {
  const { commands, folders } = await run('--version');
  assert.deepEqual({ commands, folders }, { commands: [], folders: 'cli http jsonrpc protocol' });
});

// The build joins the start of a subprocess with `serveStdio`, which brings in `server`.
test('a call to a subprocess loads neither the checker, the host, the relay nor OAuth', async () => {
  assert.deepEqual(await run('call', 'echo', 'text=hello', '--', process.execPath, inDist('examples/echo.js')), {
    stdout: 'hello\n',
    commands: ['call'],
    folders: 'cli client http jsonrpc node protocol schema server tasks',
  });
});

test('a call to a URL loads OAuth too, for the saved tokens', async (t) => {
  const serving = await serveHttp(createServer({ name: 'greeter', version: '1' }, [tool('greet', {}, () => 'hello')]));
  t.after(() => serving.close());
  assert.deepEqual(await run('call', 'greet', '--url', serving.url), {
    stdout: 'hello\n',
    commands: ['call'],
    folders: 'auth cli client http jsonrpc node protocol schema server tasks web',
  });
});

test("a command is found after a flag, even one whose value is another command's name", async () => {
  assert.match((await run('--about', 'list', 'record', '--help')).stdout, /^Usage: baremcp record /);
});

test('each row of the table has the name of the command that it loads', async () => {
  const rows = readFileSync(inDist('cli/main.js'), 'utf8').matchAll(/^ +'?([\w-]+)'?: async \(\) =>/gm);
  const listed = /^Commands:\n(.*?)\n\n/ms.exec((await run('--help')).stdout)[1].match(/(?<=^ {2})[\w-]+/gm);
  assert.deepEqual(
    Array.from(rows, ([, name]) => name),
    listed,
  );
});
