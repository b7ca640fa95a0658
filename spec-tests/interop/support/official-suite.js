// Runs the official conformance suite on the programs in lib/examples/conformance, and reads what it found.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { node24 } from './conda.js';
import { inInterop, inRoot, official, run, scratch } from './places.js';

const loopback = inInterop('support/loopback.cjs');
const results = scratch();
let runs = 0;

/** The scenarios that a revision has for a role: those that it requires, then those that it does not score. */
export function scenariosOf(role, revision) {
  const yaml = readFileSync(official(`conformance/requirements/${revision}.yaml`), 'utf8');
  const section = yaml.split(/^(?=\w+:)/m).find((part) => part.startsWith(`${role}:`));
  const required = section.matchAll(/^ {2}- (\S+)/gm);
  const unscored = yaml.matchAll(new RegExp(`scenario: (\\S+)\\s+leg: ${role}`, 'g'));
  return [...required, ...unscored].map(([, name]) => name);
}

/** Puts one server through all its scenarios, and resolves to a function from a scenario to its checks. */
export async function examineServer(revision) {
  const args = ['--require', loopback, inRoot('dist/examples/conformance/server.js'), '--http', '0'];
  const server = spawn(process.execPath, args, { stdio: ['ignore', 'ignore', 'pipe'] });
  try {
    const [line] = await Promise.race([once(createInterface(server.stderr), 'line'), once(server, 'close')]);
    const url = /^Listening at (\S+)$/.exec(line)?.[1];
    if (!url) throw new Error(`The conformance server did not start: ${line}`);
    // The exit status speaks for all scenarios together, so each is judged by its checks instead.
    const { folder, failure } = await suite('server', '--url', url, '--requirements', revision);
    return (scenario) => checksIn(folder, scenario, failure);
  } finally {
    server.kill();
  }
}

/** Puts a client through one scenario. Resolves to the checks, and to the suite's own complaint if it has one. */
export async function examineClient(revision, scenario) {
  // The suite hands this to a shell. Paths from the root have nothing in them that would need quoting.
  const command = 'node --require ./spec-tests/interop/support/loopback.cjs dist/examples/conformance/client.js';
  const args = ['--command', command, '--scenario', scenario, '--spec-version', revision, '--force'];
  const { folder, failure } = await suite('client', ...args);
  return { checks: checksIn(folder, scenario, failure), failure };
}

async function suite(...args) {
  const folder = join(results, String(++runs));
  const all = ['--require', loopback, official('conformance/dist/index.js'), ...args, '--output-dir', folder];
  const failure = await run(node24(), all, { cwd: inRoot(), maxBuffer: 2 ** 26 }).then(
    () => undefined,
    (error) => error,
  );
  return { folder, failure };
}

function checksIn(folder, scenario, failure) {
  const pattern = new RegExp(`^(server-)?${scenario}-\\d{4}-[^/]*/checks\\.json$`);
  try {
    const file = readdirSync(folder, { recursive: true }).find((name) => pattern.test(name));
    return JSON.parse(readFileSync(join(folder, file), 'utf8'));
  } catch (error) {
    throw new Error(`The suite left no result for ${scenario}`, { cause: failure ?? error });
  }
}
