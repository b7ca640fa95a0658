// Bun and Deno, from their makers' platform packages, since the scripts that would put them on a path are not run.
// Each function gives the arguments of `spawn`, or of `run` in places.js: `run(...bun(file))`.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { inInterop, inRoot, scratch } from './places.js';

const { platform, arch } = process;

/** Runs `file` in Bun, which is told to fetch nothing. */
export function bun(file, args = []) {
  // Where Bun's install script has been run after all, it has moved the program to the second place.
  const program = installed(`@oven/bun-${platform}-${arch.replace('arm64', 'aarch64')}/bin/bun`, 'bun/bin/bun.exe');
  const env = { ...process.env, DO_NOT_TRACK: '1', BUN_RUNTIME_TRANSPILER_CACHE_PATH: '0' };
  return [program, ['--no-install', file, ...args], { env }];
}

/** Runs `file` in Deno, with no permission but those given, such as `--allow-net=127.0.0.1`. */
export function deno(file, args = [], permissions = []) {
  const program = installed(`@deno/${platform}-${arch}${platform === 'linux' ? '-glibc' : ''}/deno`);
  const env = { ...process.env, DENO_DIR: scratch(), DENO_NO_UPDATE_CHECK: '1', NO_COLOR: '1' };
  const flags = ['--quiet', '--no-prompt', '--no-lock', '--no-remote', '--import-map', importMap(), ...permissions];
  return [program, ['run', ...flags, file, ...args], { env, cwd: inInterop() }];
}

/** Deno does not let this repository's files import it by its own name, so it is told what `exports` says. */
function importMap() {
  const { name, exports } = JSON.parse(readFileSync(inRoot('package.json'), 'utf8'));
  const entries = Object.entries(exports).map(([entry, path]) => [name + entry.slice(1), pathToFileURL(inRoot(path))]);
  const file = join(scratch(), 'imports.json');
  writeFileSync(file, JSON.stringify({ imports: Object.fromEntries(entries) }));
  return file;
}

function installed(...places) {
  const path = places.map((place) => inInterop(`node_modules/${place}`)).find((one) => existsSync(one));
  if (!path) throw new Error(`${places[0]} is missing: delete spec-tests/interop/node_modules and run again`);
  return path;
}
