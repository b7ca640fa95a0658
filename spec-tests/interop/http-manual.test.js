// docs/http.md tells the truth: each of its servers runs as printed, and its client gets the sum from them.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { inInterop, inRoot, run, scratch } from './support/places.js';

const cwd = scratch();
mkdirSync(join(cwd, 'node_modules'));
symlinkSync(inRoot(), join(cwd, 'node_modules/baremcp'));
symlinkSync(inInterop('node_modules/express'), join(cwd, 'node_modules/express'));
writeFileSync(join(cwd, 'package.json'), '{"type":"module"}');
const page = readFileSync(inRoot('docs/http.md'), 'utf8');
for (const [, source, name] of page.matchAll(/^```js\n(\/\/ (\S+)\n.*?)^```/gms))
  writeFileSync(join(cwd, name), source);

for (const file of ['serve.js', 'express.js', 'keyed.js']) {
  test(`client.js gets the sum from ${file}`, { timeout: 30_000 }, async (t) => {
    const env = { PORT: '0', API_KEY: 'a-dummy-key' };
    const child = spawn(process.execPath, [file], { cwd, env, stdio: ['ignore', 'pipe', 'inherit'] });
    t.after(() => child.kill());
    const args = ['client.js', String(await once(child.stdout, 'data')).trim()];
    assert.equal(await run(process.execPath, args, { cwd, env }), '5\n');
    if (file === 'keyed.js')
      await assert.rejects(run(process.execPath, args, { cwd, env: { API_KEY: 'wrong' } }), /401/);
  });
}

test('worker.js answers a Request for its host', async () => {
  const { default: worker } = await import(pathToFileURL(join(cwd, 'worker.js')).href);
  const params = { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: { name: 'test', version: '1' } };
  const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'initialize', params });
  const headers = { 'content-type': 'application/json', accept: 'application/json' };
  const response = await worker.fetch(new Request('https://mcp.example.com/mcp', { method: 'POST', headers, body }));
  assert.equal((await response.json()).result.serverInfo.name, 'adder');
});
