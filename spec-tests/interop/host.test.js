// One host, from a config file, runs our server and official ones side by side with two broken entries.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { startHost } from '../../dist/host/index.js';
import { pinFile, readConfig } from '../../dist/node/host/index.js';
import { serveHttp } from '../../dist/node/http.js';
import { tool } from '../../dist/server/index.js';
import { desk } from './peers/desk.js';
import { listening } from './support/listening.js';
import { inInterop, inRoot, official, scratch } from './support/places.js';
import '../support/no-tokens.js';

const command = process.execPath;

test('a host lists the tools of three servers, routes a call to each, and outlives a kill', {
  timeout: 120_000,
}, async (t) => {
  const folder = scratch();
  const at = (name) => join(folder, name);
  const { line: url } = await listening(t, command, [inInterop('peers/desk-server-2.js'), '--http', '0']);
  writeFileSync(at('hello.txt'), 'Hello');
  writeFileSync(at('pid.cjs'), `require('node:fs').appendFileSync(__dirname + '/pids', process.pid + ' ');`);
  const node = (...args) => ({ command, args: ['--require', at('pid.cjs'), ...args] });
  const mcpServers = {
    notes: { ...node(inRoot('dist/examples/notes.js'), at('notes.txt')), autoApprove: ['*_note*'] },
    files: { ...node(official('server-filesystem/dist/index.js'), folder), trusted: true },
    desk: { type: 'http', url, autoApprove: ['echo', 'announce'] },
    missing: { command: at('no-such-program') },
    crashing: node('-e', 'console.error("no licence"); process.exit(3)'),
  };
  writeFileSync(at('mcp.json'), JSON.stringify({ mcpServers }));
  let onChange = () => {};
  const change = (server, isSo) =>
    new Promise((resolve) => (onChange = (name) => name === server && isSo() && resolve()));
  const host = await startHost(await readConfig(at('mcp.json')), {
    name: 'interop',
    version: '1.0.0',
    pins: pinFile(at('pins.json')),
    onChange: (server) => onChange(server),
  });
  t.after(() => host.close());

  assert.deepEqual(
    host.servers.map(({ name, state, revision }) => [name, state, revision]),
    [
      ['notes', 'ready', '2026-07-28'],
      ['files', 'ready', '2025-11-25'],
      ['desk', 'ready', '2026-07-28'],
      ['missing', 'failed', undefined],
      ['crashing', 'failed', undefined],
    ],
  );
  assert.match(host.servers[3].error.message, /no-such-program/);
  assert.match(host.servers[4].error.message, /"crashing" exited with status 3.*no licence/);
  const expected = [];
  for (const server of ['notes', 'files', 'desk'])
    expected.push(...(await host.client(server).listTools()).map(({ name }) => `${server}__${name}`));
  assert.deepEqual(
    host.tools.map(({ name }) => name),
    expected,
  );
  t.diagnostic(host.servers.map(({ name, tools, tokens }) => `${name}: ${tools} tools, ${tokens} tokens`).join('; '));

  const call = async (name, args) => (await host.callTool(name, args)).content[0].text;
  assert.match(await call('notes__add_note', { text: 'Demo on Friday' }), /^Saved note/);
  assert.equal(await call('files__read_text_file', { path: at('hello.txt') }), 'Hello');
  assert.equal(await call('desk__echo', { text: 'Café 🎉' }), 'Café 🎉');
  assert.match(await call('files__write_file', { path: at('hello.txt'), content: '' }), /not approved/);
  await Promise.all([change('desk', () => true), call('desk__announce')]);

  const pids = () => readFileSync(at('pids'), 'utf8').trim().split(' ').map(Number);
  const isAlive = (pid) => {
    try {
      return process.kill(pid, 0);
    } catch {
      return false;
    }
  };
  const first = pids().filter(isAlive);
  assert.equal(first.length, 2);
  const back = new Promise((resolve) => {
    const returned = new Set();
    onChange = (server) => {
      if (host.servers.some(({ name, state }) => name === server && state === 'ready')) returned.add(server);
      if (returned.has('notes') && returned.has('files')) resolve();
    };
  });
  for (const pid of first) process.kill(pid, 'SIGKILL');
  await back;
  assert.match(await call('notes__search_notes', { query: 'friday' }), /Demo on Friday/);
  assert.deepEqual([host.tools.length, host.withheld, pids().filter(isAlive).length], [expected.length, [], 2]);
  await host.close();
  assert.deepEqual(pids().filter(isAlive), []);
});

for (const revision of ['2025-11-25', '2026-07-28']) {
  test(`${revision}: an HTTP server that goes away and returns is heard again`, { timeout: 20_000 }, async (t) => {
    let http = await serveHttp(desk(), { port: 0 });
    const config = join(scratch(), 'mcp.json');
    writeFileSync(config, JSON.stringify({ mcpServers: { desk: { url: http.url, autoApprove: ['*'] } } }));
    const host = await startHost(await readConfig(config), { name: 'interop', version: '1', revision, restartMs: 50 });
    t.after(() => host.close().then(() => http.close()));
    const offers = async (name) => {
      while (!host.tools.some((one) => one.name === name)) await sleep(20, undefined, { signal: t.signal });
    };
    await http.close();
    await sleep(300);
    const server = desk();
    server.add(tool('meanwhile', {}, () => ''));
    http = await serveHttp(server, { port: Number(new URL(http.url).port) });
    await offers('desk__meanwhile');
    server.add(tool('later', {}, () => 'here'));
    await offers('desk__later');
    assert.equal((await host.callTool('desk__later')).content[0].text, 'here');
  });
}
