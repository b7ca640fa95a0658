// The table in docs/conformance.md is what the checker finds in other implementations. UPDATE=1 writes it again, and
// REPORTS=FOLDER keeps each report, with the offending lines.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { checkServer } from '../../dist/check/index.js';
import { httpTarget, stdioTarget } from '../../dist/node/check/index.js';
import { python } from './support/conda.js';
import { listening } from './support/listening.js';
import { inInterop, official, scratch } from './support/places.js';

const PAGE = inInterop('../../docs/conformance.md');
const HEAD =
  '| Peer | Version | Transport | Revisions | Broken MUSTs | Broken SHOULDs |\n| --- | --- | --- | --- | --- | --- |';
const pinned = JSON.parse(readFileSync(inInterop('package.json'), 'utf8')).dependencies;
const PYTHON_VERSION = 'from importlib.metadata import version; print(version("mcp"), end="")';

function peers(t) {
  const command = process.execPath;
  const library = (name, version, file, program = command) =>
    ['stdio', 'HTTP'].map((transport) => ({
      name,
      version,
      transport,
      command: program,
      args: [inInterop(`peers/${file}`)],
    }));
  const reference = (name, args = [], env = {}) => ({
    name: `server-${name}`,
    version: pinned[`@modelcontextprotocol/server-${name}`],
    transport: 'stdio',
    command,
    args: [official(`server-${name}/dist/index.js`), ...args],
    env,
  });
  return [
    ...library('TypeScript SDK', pinned['@modelcontextprotocol/server'], 'desk-server-2.js'),
    ...library('TypeScript SDK', pinned['@modelcontextprotocol/sdk'], 'desk-server-1.js'),
    ...library('Python SDK', String(execFileSync(python(), ['-c', PYTHON_VERSION])), 'desk_server.py', python()),
    ...library('tmcp', pinned.tmcp, 'tmcp-server.js'),
    reference('everything'),
    reference('filesystem', [scratch(t)]),
    reference('memory', [], { MEMORY_FILE_PATH: join(scratch(t), 'memory.jsonl') }),
  ];
}

async function rowOf(t, { name, version, transport, ...server }) {
  const target =
    transport === 'stdio'
      ? stdioTarget(server)
      : httpTarget((await listening(t, server.command, [...server.args, '--http', '0'])).line);
  // Now and then a cancellation races the Python SDK's answer and ends its session, which adds findings of its own.
  // The table is of a run where that did not happen.
  let report;
  for (let runs = 0; runs < 3; runs++) {
    report = await checkServer(target, { timers: globalThis, callTools: ['echo'] });
    if (!report.notes.some((note) => note.includes('ended a session'))) break;
  }
  if (process.env.REPORTS)
    writeFileSync(join(process.env.REPORTS, `${name} ${version} ${transport}.json`), JSON.stringify(report));
  assert.equal(report.failure, undefined, `${name} on ${transport}`);
  const broken = (level) =>
    report.rules.flatMap(({ rule, broken }) => (broken && rule.level === level ? `\`${rule.id}\`` : [])).join(', ') ||
    'none';
  return `| ${[name, version, transport, report.revisions.join(', '), broken('MUST'), broken('SHOULD')].join(' | ')} |`;
}

test('the table of peers is what the checker finds, and each broken MUST is explained', {
  timeout: 900_000,
}, async (t) => {
  // All at once, since most of the time goes in waiting out silences.
  const rows = await Promise.all(peers(t).map((peer) => rowOf(t, peer)));

  const page = readFileSync(PAGE, 'utf8');
  const [written] = page.match(/^\| Peer \|.*(\n\|.*)*/m);
  const found = [HEAD, ...rows].join('\n');
  if (process.env.UPDATE)
    writeFileSync(
      PAGE,
      page.replace(written, () => found),
    );
  else assert.equal(written, found);

  const musts = new Set(rows.flatMap((row) => row.split(' | ')[4].match(/`.+?`/g) ?? []));
  assert.deepEqual(new Set(page.split('## Other clients')[0].match(/(?<=^- \[)`.+?`/gm)), musts);
});
