// `baremcp check` as people run it, the check of a recording, and the report in each of its forms.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { checkServer, checkTranscript, formatJunit, formatMarkdown } from 'baremcp/check';
import { stdioTarget } from 'baremcp/node/check';
import '../support/no-tokens.js';

const at = (path) => fileURLToPath(new URL(path, import.meta.url));
const folder = mkdtempSync(join(tmpdir(), 'baremcp-check-'));
after(() => rmSync(folder, { recursive: true }));

const run = (...args) =>
  new Promise((resolve) => {
    execFile(process.execPath, [at('../../dist/cli/main.js'), 'check', ...args], (error, stdout, stderr) =>
      resolve({ status: error?.code ?? 0, stdout, stderr }),
    );
  });

const HOSTILE = '\x1b[2J</failure>&"\0\u202e\ud800';
const GOOD = [
  { transcript: 1, revision: '2025-11-25' },
  { from: 'client', message: { jsonrpc: '2.0', id: 1, method: 'ping' } },
  { from: 'server', message: { jsonrpc: '2.0', id: 1, result: {} } },
].map((line) => JSON.stringify(line));
const NOISY = [...GOOD, JSON.stringify({ from: 'client', raw: HOSTILE })];

function save(name, text) {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

test('a recording with a BOM, CRLF, blank lines and a cut-off end is judged as the clean one is', async () => {
  const clean = await checkTranscript(GOOD);
  const rough = await checkTranscript(`\ufeff${GOOD.join('\r\n\r\n')}\r\n{"from":"ser`);
  assert.deepEqual([clean.passed, clean.revisions], [true, ['2025-11-25']]);
  assert.deepEqual(rough, { ...clean, notes: ['line 6 stops short, and was left out'] });
});

test('a broken recording is refused with its line, and one with no messages does not pass', async () => {
  await assert.rejects(checkTranscript([GOOD[0], '{oops', GOOD[1]]), /line 2: not JSON/);
  const { passed, failure } = await checkTranscript(GOOD[0]);
  assert.deepEqual([passed, failure], [false, 'there was no message to judge']);
});

test('JUnit has a case for each rule, skips the untried, and keeps quoted text as text', async () => {
  const report = await checkTranscript(NOISY);
  const xml = formatJunit(report);
  const count = (tag) => xml.split(tag).length - 1;
  assert.deepEqual(['<testcase ', '<skipped ', '</failure>'].map(count), [
    report.rules.length,
    report.counts.untried,
    1,
  ]);
  assert.doesNotMatch(xml, /(?!\n)[\p{Cc}\p{Cf}\p{Cs}]|&(?!#\d+;)/u);
});

test('a finding shows its rule, its line, what was expected and the link, and does no harm to a terminal', async () => {
  const { status, stdout } = await run(save('noisy.jsonl', NOISY.join('\n')));
  assert.equal(status, 1);
  assert.match(
    stdout,
    /MUST stdio\/only-messages\n {2}Expected: .+\n {2}Found, of the client.+\n +line 4 → .+\n {2}https:/,
  );
  assert.doesNotMatch(stdout, /(?!\n)[\p{Cc}\p{Bidi_Control}]/u);
});

test('the stderr of a server that crashed reads well in each form, and does no harm', async () => {
  const end = 'exited with status 1; its stderr ended: Error: \x1b[2Jboom\r\n\n    at main (server.js:1)';
  const lines = [...GOOD, JSON.stringify({ from: 'server', end })];
  const report = await checkTranscript(lines);
  const { stdout } = await run(save('crash.jsonl', lines.join('\n')));
  for (const text of [stdout, formatMarkdown(report), formatJunit(report)]) {
    assert.match(text, /Error: \\u(001b|\{1b\})\[2Jboom ⏎ at main \(server\.js:1\)/);
    assert.match(text, /boom\n *\n +at main/);
    assert.doesNotMatch(text, /\\u(000[ad]|\{[ad]\})|(?!\n)\p{Cc}/u);
  }
});

test('a server named by a config is checked over stdio', async () => {
  const echo = { command: process.execPath, args: [at('../../dist/examples/echo.js')] };
  const config = save('mcp.json', JSON.stringify({ mcpServers: { echo } }));
  const { status, stdout } = await run('--config', config, '--revision', '2026-07-28', '--strict', '--json');
  const { revisions, rules } = JSON.parse(stdout);
  assert.deepEqual([status, revisions], [0, ['2026-07-28']]);
  assert.equal(rules.find(({ rule }) => rule.id === 'stdio/exits').status, 'kept');
});

test('a program that is no server is reported with its output, its status and the end of its stderr', async () => {
  const args = ['-e', 'console.log("Usage"); console.error("Oops\\nno key: sesame"); process.exitCode = 3'];
  const target = stdioTarget({ command: process.execPath, args, hide: (text) => text.replace('sesame', '***') });
  const { failure } = await checkServer(target, { timers: globalThis, revision: '2025-11-25' });
  assert.match(failure, /exited with status 3; its stderr ended: Oops ⏎ no key: \*\*\*; it wrote: Usage$/);
});

test('a recording and a server together are wrong usage', async () => {
  assert.equal((await run('a.jsonl', '--', 'node')).status, 2);
});
