// Where things are, and how to run a program there.
import { execFile } from 'node:child_process';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** A path in the repository. */
export const inRoot = (path = '') => fileURLToPath(new URL(`../../../${path}`, import.meta.url));

/** A path in the interop folder. */
export const inInterop = (path = '') => inRoot(`spec-tests/interop/${path}`);

/** A path in one of the official packages. */
export const official = (path) => inInterop(`node_modules/@modelcontextprotocol/${path}`);

/** An empty folder that lasts as long as this process. */
export function scratch() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'baremcp-interop-')));
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Runs a program with no input and resolves to its stdout. A failure rejects with all that it wrote. */
export const run = (command, args, options = {}) =>
  new Promise((resolve, reject) => {
    const done = (error, stdout) => (error ? reject(new Error(error.message + stdout)) : resolve(stdout));
    execFile(command, args, { timeout: 300_000, ...options }, done).stdin.end();
  });

/** Runs the project's TypeScript compiler as a strict user would. */
export const tsc = (args, options) =>
  run(
    inRoot('node_modules/.bin/tsc'),
    [
      '--ignoreConfig',
      '--strict',
      '--module',
      'nodenext',
      '--target',
      'es2022',
      '--types',
      'node',
      '--typeRoots',
      inRoot('node_modules/@types'),
      ...args,
    ],
    options,
  );
