// A server of the handshake era, as a program, with the faults that its arguments name.
// It opens stderr with a line that tests count, and its method `about` tells of its process.
import { closeSync } from 'node:fs';
import { createInterface } from 'node:readline';

const has = (quirk) => process.argv.includes(quirk);
const say = (members) => console.log(JSON.stringify({ jsonrpc: '2.0', ...members }));

console.error('started');
if (has('noisy')) {
  console.log('Welcome!');
  await new Promise((resolve) => process.stderr.write('x'.repeat(2_000_000), resolve));
}
if (has('stubborn')) {
  setTimeout(() => {}, 120_000);
  process.on('SIGTERM', () => console.error('SIGTERM'));
}

const lines = createInterface({ input: process.stdin }).on('close', () => console.error('EOF'));
lines.on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  if (method === 'initialize') say({ id, result: { protocolVersion: params.protocolVersion, capabilities: {} } });
  else if (method === 'about')
    say({ id, result: { pid: process.pid, env: process.env, cwd: process.cwd(), args: process.argv.slice(2) } });
  else if (method === 'exit' || (method === 'server/discover' && has('fragile'))) crash();
  else if (method === 'kill') process.kill(process.pid, 'SIGKILL');
  else if (method === 'mute') closeSync(1);
  else if (id !== undefined && !has('silent')) say({ id, error: { code: -32601, message: 'Method not found' } });
});

function crash() {
  lines.removeAllListeners();
  process.stderr.write('last words\n', () => process.exit(3));
}
