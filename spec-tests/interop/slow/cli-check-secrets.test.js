// No output of `baremcp check` or `check-client` holds a credential that its user gave, though the peer repeats it.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { fileURLToPath } from 'node:url';
import '../../support/no-tokens.js';

const MAIN = fileURLToPath(new URL('../../../dist/cli/main.js', import.meta.url));
const folder = mkdtempSync(join(tmpdir(), 'baremcp-secrets-'));
after(() => rmSync(folder, { recursive: true }));

function save(name, text) {
  writeFileSync(join(folder, name), text, { mode: 0o600 });
  return join(folder, name);
}

/** Resolves to all that the command printed. */
const run = (command, args, env) =>
  new Promise((resolve) => {
    const options = { env: { ...process.env, ...env }, maxBuffer: 1e8 };
    const words = [MAIN, command, '--revision', '2025-11-25', '--trace', ...args];
    execFile(process.execPath, words, options, (_, stdout, stderr) => resolve(stdout + stderr));
  });

function assertRedacted(text) {
  assert.equal(/.{0,80}dummy.{0,40}/.exec(text)?.[0], undefined);
  assert.match(text, /\[redacted\]/);
}

/** The answer of a server that has one faulty tool, and names itself, that tool and each error after `said`. */
function answer(text, said) {
  let request;
  try {
    request = JSON.parse(text);
    if (request.method && request.id === undefined) return undefined;
  } catch {}
  const result = {
    __proto__: null,
    initialize: {
      protocolVersion: '2025-11-25',
      capabilities: { tools: {} },
      serverInfo: { name: said, version: '1' },
    },
    'tools/list': { tools: [{ name: said, title: 7, inputSchema: { type: 'object' } }] },
    ping: {},
  }[request?.method];
  const outcome = result ? { result } : { error: { code: 1, message: said } };
  return JSON.stringify({ jsonrpc: '2.0', id: request?.id ?? null, ...outcome });
}

/** Its URL. It repeats every credential that it has been sent so far. */
async function serve(t) {
  const heard = new Set();
  const server = createServer(async (request, response) => {
    const { url, headers, method } = request;
    for (const one of [url, headers.authorization, headers['x-key']]) if (one?.includes('dummy')) heard.add(one);
    const said = [...heard].join(' ');
    const body = answer(Buffer.concat(await request.toArray()).toString(), said);
    response.setHeader('x-said', said);
    if (method !== 'POST') response.writeHead(405).end('.'.repeat(375) + said);
    else response.writeHead(body ? 200 : 202, { 'content-type': 'application/json' }).end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}/mcp`;
}

for (const form of [[], ['--json'], ['--junit'], ['--markdown'], ['--html']]) {
  test(`headers and the keys in a URL stay out of the trace, the baseline and ${form[0] ?? 'the text'}`, async (t) => {
    const url = `${await serve(t)}/dummy-path-1?key=dummy-query-1`;
    const headers = ['--header', 'Authorization: Bearer dummy-bearer-1', '--header', 'X-Key: dummy/header+1'];
    const baseline = save('baseline.json', '');
    const flags = [...form, '--url', url, ...headers, '--baseline', save('none.json', '{"baseline":1,"findings":[]}')];
    const printed = await run('check', [...flags, '--write-baseline', baseline]);
    assertRedacted(printed);
    assert.match(printed, /in `?tool \/mcp\/\[redacted\]|"subject": ?"tool \/mcp\/\[redacted\]/);
    assertRedacted(readFileSync(baseline, 'utf8'));
  });
}

test('a baseline still holds when the key has changed', async (t) => {
  const baseline = save('baseline.json', '');
  const withKey = async (key, flag) =>
    run('check', ['--url', await serve(t), '--header', `X-Key: ${key}`, flag, baseline]);
  await withKey('dummy-first', '--write-baseline');
  assert.match(await withKey('dummy-second', '--baseline'), /Findings: 0 new, [1-9]\d* known, 0 gone/);
});

test('a saved token stays out, also of the answers to requests that did not carry it', async (t) => {
  const url = await serve(t);
  const tokens = { issuer: url, resource: url, type: 'Bearer', accessToken: 'dummy-saved-token', scopes: [] };
  const BAREMCP_TOKENS = save('tokens.json', JSON.stringify({ tokens: 1, servers: { [url]: tokens } }));
  assertRedacted(await run('check', ['--url', url], { BAREMCP_TOKENS }));
});

const STDIO_SERVER = save(
  'server.cjs',
  `const said = [process.env.NOTES_KEY, ...process.argv.slice(3)].join(' ');
  console.error('started with ' + said);
  ${String(answer)}
  let partial = '';
  process.stdin.setEncoding('utf8').on('data', (chunk) => {
    const lines = (partial + chunk).split('\\n');
    partial = lines.pop();
    for (const text of lines.map((line) => answer(line, said))) if (text) console.log(text);
  });`,
);

test("a config's env stays out", async () => {
  const notes = { command: process.execPath, args: [STDIO_SERVER], env: { NOTES_KEY: 'dummy-env-1' } };
  assertRedacted(await run('check', ['--config', save('mcp.json', JSON.stringify({ mcpServers: { notes } }))]));
});

test("a command's secret variables and flags stay out, also of its stderr", async () => {
  const command = [process.execPath, STDIO_SERVER, '--auth', 'dummy-flag-1'];
  const printed = await run('check', ['--', ...command], { NOTES_KEY: 'dummy-env-1' });
  assertRedacted(printed);
  assert.match(printed, /server: started with \[redacted\] \[redacted\]\n/);
});

test("a client's secret variables and flags stay out of its report, trace and transcripts", async () => {
  const client = save(
    'client.mjs',
    `const said = process.env.NOTES_KEY + ' ' + process.argv[4];
    const params = { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: { name: said } };
    const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'initialize', params });
    const headers = { 'content-type': 'application/json', accept: 'application/json, text/event-stream', 'x-said': said };
    await (await fetch(process.argv[2], { method: 'POST', headers, body })).text();
    console.error(said + '.'.repeat(277));
    process.exitCode = 1;`,
  );
  const transcripts = join(folder, 'transcripts');
  const command = [process.execPath, client, '{url}', '--auth', 'dummy-flag-1'];
  const flags = ['--json', '--transcripts', transcripts];
  assertRedacted(await run('check-client', [...flags, '--', ...command], { NOTES_KEY: 'a-long-dummy-env' }));
  assertRedacted(
    readdirSync(transcripts)
      .map((name) => readFileSync(join(transcripts, name), 'utf8'))
      .join(''),
  );
});
