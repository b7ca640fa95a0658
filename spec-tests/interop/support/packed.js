// The package as it is built now, packed and installed outside the checkout.
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inRoot, run, scratch } from './places.js';

/** The environment of a user's shell: without what npm, a Git hook or the test runner has set for this checkout. */
export const userEnv = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^(npm_(package|lifecycle|config_local_prefix)|GIT_|NODE_TEST)/.test(name),
  ),
);

/** Installs it in the folder `project`. A copy is packed, since packing would rebuild dist/ under other tests. */
export async function installPacked(project) {
  const [copy, manifest] = [scratch(), JSON.parse(readFileSync(inRoot('package.json'), 'utf8'))];
  for (const folder of ['dist', 'docs', 'lib']) cpSync(inRoot(folder), join(copy, folder), { recursive: true });
  writeFileSync(join(copy, 'package.json'), JSON.stringify({ ...manifest, scripts: {} }));
  const tarball = join(copy, (await run('npm', ['pack', '--silent'], { cwd: copy, env: userEnv })).trim());
  writeFileSync(join(project, 'package.json'), '{"type":"module"}');
  await run('npm', ['install', '--no-audit', '--no-fund', tarball], { cwd: project, env: userEnv });
}
