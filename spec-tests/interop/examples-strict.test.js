// Each example server is clean under `baremcp check --strict`, with its tools called, on each transport that it has.
import assert from 'node:assert/strict';
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { describe, test } from 'node:test';
import { fileURLToPath } from 'node:url';
import '../support/no-tokens.js';

const REVISIONS = ['2024-11-05', '2025-03-26', '2025-06-18', '2025-11-25', '2026-07-28'];
const built = (name) => fileURLToPath(new URL(`../../dist/${name}.js`, import.meta.url));

/** `args` is given a folder that holds `notes.txt`. */
const EXAMPLES = [
  { name: 'echo', transports: ['stdio', 'Streamable HTTP'] },
  { name: 'notes', transports: ['stdio', 'Streamable HTTP', 'HTTP+SSE'], args: (at) => [join(at, 'notes.txt')] },
  { name: 'workspace', transports: ['stdio'], args: (at) => [at] },
  { name: 'guarded', transports: ['stdio'] },
  { name: 'conformance/server', transports: ['stdio', 'Streamable HTTP'] },
];

describe('under check --strict', { concurrency: 3, timeout: 300_000 }, () => {
  for (const { name, transports, args = () => [] } of EXAMPLES) {
    for (const transport of transports) {
      test(`${name} is clean over ${transport}`, async (t) => {
        const folder = mkdtempSync(join(tmpdir(), 'baremcp-strict-'));
        t.after(() => rmSync(folder, { recursive: true }));
        writeFileSync(join(folder, 'notes.txt'), 'Buy milk\n');
        const command = [built(`examples/${name}`), ...args(folder)];
        const target =
          transport === 'stdio' ? ['--', process.execPath, ...command] : ['--url', await serve(t, command, transport)];

        const { status, report } = await check(target);
        const broken = report.rules.filter(({ rule, broken }) => broken > 0 && rule.level !== 'ADVICE');
        assert.deepEqual(
          broken.map(({ rule, findings }) => `${rule.id}: ${JSON.stringify(findings[0])}`),
          [],
        );
        assert.equal(status, 0, report.failure);
        // HTTP+SSE needs a handshake, which the newest revision does not have.
        assert.deepEqual(report.revisions.toSorted(), transport === 'HTTP+SSE' ? REVISIONS.slice(0, -1) : REVISIONS);
        assert.ok(report.counts.kept >= 30, `only ${report.counts.kept} rules were tried`);
        t.diagnostic(`${report.counts.kept} rules kept`);
      });
    }
  }
});

function check(target) {
  const args = [built('cli/main'), 'check', '--strict', '--call-tools', '--json', ...target];
  return new Promise((resolve, reject) =>
    execFile(process.execPath, args, (error, stdout) =>
      stdout ? resolve({ status: error?.code ?? 0, report: JSON.parse(stdout) }) : reject(error),
    ),
  );
}

/** Serves until the test ends, and resolves to the URL for the transport. */
async function serve(t, command, transport) {
  const child = spawn(process.execPath, [...command, '--http', '0'], { stdio: ['ignore', 'ignore', 'pipe'] });
  t.after(() => child.kill());
  const [line] = await once(createInterface(child.stderr), 'line');
  const [url] = /http:\/\/[^\s,]+/.exec(line) ?? assert.fail(line);
  return transport === 'HTTP+SSE' ? onlySse(t, new URL(url)) : url;
}

/** One URL serves both transports, and the checker prefers the newer. This relay refuses that, and passes the rest. */
async function onlySse(t, { port, pathname }) {
  const relay = createServer((asked, answer) => {
    const { method, url: path, headers } = asked;
    if (method !== 'GET' && path === pathname) return answer.writeHead(405).end();
    const passed = request({ host: '127.0.0.1', port, method, path, headers }, (got) => {
      answer.writeHead(got.statusCode, got.headers).flushHeaders();
      got.pipe(answer);
    });
    answer.on('close', () => passed.destroy());
    asked.pipe(passed).on('error', () => answer.destroy());
  });
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  t.after(() => relay.close().closeAllConnections());
  return `http://127.0.0.1:${relay.address().port}${pathname}`;
}
