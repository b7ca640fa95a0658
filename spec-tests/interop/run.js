// What `npm run interop [-- FILE…]` runs: installs the pinned peers if need be, then runs the test files of this
// folder, or those named, one at a time, since each starts processes of its own.
import { execSync, spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const here = fileURLToPath(new URL('.', import.meta.url));
const all = readdirSync(here)
  .filter((name) => name.endsWith('.test.js'))
  .sort();
const named = process.argv.slice(2).map((path) => basename(path));
const unknown = named.find((name) => !all.includes(name));
if (unknown) {
  console.error(`There is no interop test ${unknown}. Choose from: ${all.join(', ')}`);
  process.exit(2);
}

install();
const failed = (named.length > 0 ? named : all).filter((name) => {
  console.log(`\n${name}`);
  // The time limit turns a peer that hangs into a failure.
  return (
    spawnSync(process.execPath, ['--test', '--test-reporter=spec', name], {
      cwd: here,
      stdio: 'inherit',
      timeout: 900_000,
    }).status !== 0
  );
});
if (failed.length > 0) {
  console.error(`\nFailed: ${failed.join(', ')}`);
  process.exitCode = 1;
}

/** The stamp is written last, so an install that was cut short, or is out of date, is done again. */
function install() {
  const stamp = join(here, 'node_modules', '.installed');
  const wanted = ['package.json', 'package-lock.json'].map((name) => readFileSync(join(here, name), 'utf8')).join('');
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === wanted) return;
  execSync('npm ci --ignore-scripts --no-audit --no-fund --loglevel=error', { cwd: here, stdio: 'inherit' });
  writeFileSync(stamp, wanted);
}
