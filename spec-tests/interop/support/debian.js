// Programs from Debian, installed on first use if the machine lacks them.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

/** The path of `program`, such as chromium, nginx or redis-server. If it is missing, apt-get installs its package. */
export function debianProgram(program, packageName = program) {
  if (!find(program)) install(packageName);
  const path = find(program);
  if (!path) throw new Error(`Debian's package ${packageName} is installed, but ${program} is not on the PATH`);
  return path;
}

/** Debian keeps servers in /usr/sbin, which is on root's PATH only. */
const find = (program) =>
  [...(process.env.PATH ?? '').split(delimiter).filter(Boolean), '/usr/sbin']
    .map((folder) => join(folder, program))
    .find((path) => existsSync(path));

function install(packageName) {
  const advice = `This test needs ${packageName}: install it and put it on the PATH`;
  if (process.getuid?.() !== 0 || !find('apt-get')) throw new Error(advice);
  // Debian starts a server as it installs it, on its public port. Offline, systemd ignores that until the next boot.
  const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive', SYSTEMD_OFFLINE: '1' };
  for (const args of [['update'], ['install', '--no-install-recommends', packageName]]) {
    const flags = ['--yes', '-qq', '-o', 'DPkg::Lock::Timeout=300'];
    const { error, status, stderr } = spawnSync('apt-get', [...flags, ...args], { env, encoding: 'utf8' });
    if (status !== 0) throw new Error(`${advice}. apt-get ${args[0]} failed: ${error?.message ?? stderr}`);
  }
}
