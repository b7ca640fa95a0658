// Programs that serve on loopback for the length of a test.
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';

/** Starts a program that `t` will end. Resolves to its first line, which tells where it listens, and its stderr so far. */
export function listening(t, command, args, options = {}) {
  const child = spawn(command, args, { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
  t.after(() => child.kill('SIGKILL'));
  let stderr = '';
  child.stderr.setEncoding('utf8').on('data', (text) => (stderr += text));
  return new Promise((resolve, reject) => {
    createInterface(child.stdout).once('line', (line) => resolve({ line, stderr: () => stderr }));
    child.on('error', reject).on('close', () => reject(new Error(`${command} ended before it listened: ${stderr}`)));
  });
}
