// What docs/replicas.md prints, running on loopback: a Redis, two replicas named a and b, and an nginx before them.
// The recipe is run as it stands. In the nginx configuration only the addresses are replaced.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { debianProgram } from './debian.js';
import { inInterop, inRoot, scratch } from './places.js';

export const PAGE = readFileSync(inRoot('docs/replicas.md'), 'utf8');
const blocks = (language) =>
  Array.from(PAGE.matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, 'gms')), (m) => m[1]);
const [RECIPE] = blocks('js');
const [BALANCER, STICKY] = blocks('nginx');
const NGINX = debianProgram('nginx');
const REDIS = debianProgram('redis-server');

/** Starts everything, for as long as the test `t` runs. `edits` are pairs of old and new text for nginx. */
export async function startCluster(t, { keys, sticky = false, edits = [] }) {
  const folder = project();
  const ports = await freePorts('redis', 'nginx', 'a', 'b');
  const runs = join(folder, 'runs');
  const running = {};
  t.after(() => Promise.all(Object.keys(running).map((name) => stop(name, 'SIGKILL'))));

  function launch(name, command, args, ready, env = {}) {
    const child = spawn(command, args, { cwd: folder, env, stdio: ['ignore', 'pipe', 'pipe'] });
    running[name] = { child, exited: once(child, 'close') };
    let output = '';
    return new Promise((resolve, reject) => {
      const read = (chunk) => (output += chunk).includes(ready) && resolve();
      for (const stream of [child.stdout, child.stderr]) stream.on('data', read);
      running[name].exited.then(() => reject(new Error(`${name} ended before it was ready: ${output}`)), reject);
    });
  }

  /** Resolves to the exit status. */
  async function stop(name, signal = 'SIGTERM') {
    running[name].child.kill(signal);
    return (await running[name].exited)[0];
  }

  const startRedis = () =>
    launch('redis', REDIS, ['--bind', '127.0.0.1', '--port', ports.redis, '--save', ''], 'Ready to accept');
  const startReplica = (name, sealingKeys = keys) =>
    launch(name, process.execPath, ['replica.js'], 'Serving', {
      HOST: '127.0.0.1',
      PORT: ports[name],
      REDIS_URL: `redis://127.0.0.1:${ports.redis}`,
      SEALING_KEYS: sealingKeys,
      STICKY: sticky ? 'yes' : 'no',
      NAME: name,
      RUNS: runs,
    });

  const stickiness = sticky ? [['upstream replicas {', `upstream replicas {\n${STICKY}`]] : [];
  writeFileSync(join(folder, 'nginx.conf'), configuration(ports, [...stickiness, ...edits]));
  await startRedis();
  await Promise.all([
    startReplica('a'),
    startReplica('b'),
    // nginx logs this limit once it listens.
    launch('nginx', NGINX, ['-p', folder, '-c', 'nginx.conf', '-e', 'stderr'], 'getrlimit'),
  ]);
  return {
    urlOf: (name) => `http://127.0.0.1:${ports[name]}/mcp`,
    /** The id of every run of the tool `work`, on either replica. */
    runs: () => readFileSync(runs, 'utf8').trim().split('\n').map(Number),
    startRedis,
    startReplica,
    stop,
  };
}

/** A user's folder, with both packages installed. */
function project() {
  const folder = scratch();
  mkdirSync(join(folder, 'node_modules'));
  symlinkSync(inRoot(), join(folder, 'node_modules/baremcp'));
  symlinkSync(inInterop('node_modules/redis'), join(folder, 'node_modules/redis'));
  writeFileSync(join(folder, 'package.json'), '{"type":"module"}');
  writeFileSync(join(folder, 'replica.js'), RECIPE);
  copyFileSync(inInterop('peers/replicated-server.js'), join(folder, 'server.js'));
  return folder;
}

/** One process, so that turns are strict, which writes nothing outside its folder. */
function configuration(ports, edits) {
  let printed = BALANCER;
  for (const [before, after] of [
    ['10.0.0.1:3000', `127.0.0.1:${ports.a}`],
    ['10.0.0.2:3000', `127.0.0.1:${ports.b}`],
    ['listen 80', `listen 127.0.0.1:${ports.nginx}`],
    ...edits,
  ]) {
    assert.ok(printed.includes(before), `the page no longer has "${before}"`);
    printed = printed.replace(before, () => after);
  }
  const paths = ['client_body', 'proxy', 'fastcgi', 'scgi', 'uwsgi'].map((kind) => `${kind}_temp_path ${kind};`);
  return `daemon off; master_process off; pid nginx.pid; error_log stderr notice; events {}
    http { access_log off; ${paths.join(' ')}\n${printed}}`;
}

/** All are held at once, so that they differ. */
async function freePorts(...names) {
  const servers = names.map(() => createServer().listen(0, '127.0.0.1'));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = Object.fromEntries(names.map((name, index) => [name, String(servers[index].address().port)]));
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}
