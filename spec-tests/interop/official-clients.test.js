// The official clients use our notes server over stdio. All of them hold the same conversation.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { Client as Client2 } from '@modelcontextprotocol/client';
import { StdioClientTransport as Stdio2 } from '@modelcontextprotocol/client/stdio';
import { Client as Client1 } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport as Stdio1 } from '@modelcontextprotocol/sdk/client/stdio.js';
import { node24, python } from './support/conda.js';
import { inInterop, inRoot, official, run, scratch } from './support/places.js';

const INFO = { name: 'interop', version: '1.0.0' };
const NOTE = 'Café 日本語 🎉\nsecond line';
const LISTED = '1. Café 日本語 🎉\n   second line';
const notesArgs = () => [inRoot('dist/examples/notes.js'), join(scratch(), 'notes.txt')];

const textOf = ({ content }) => content[0].text;
const call = (name, args, pick, expected) => ({
  method: 'callTool',
  params: { name, arguments: args },
  pick,
  expected,
});
const STEPS = [
  {
    method: 'listTools',
    pick: ({ tools }) => tools.map(({ name }) => name),
    expected: ['add_note', 'search_notes', 'delete_note'],
  },
  call('add_note', { text: NOTE }, textOf, 'Saved note 1.'),
  call('search_notes', { query: 'CAFÉ' }, textOf, LISTED),
  { method: 'listResources', pick: ({ resources }) => resources[0].uri, expected: 'notes://all' },
  {
    method: 'readResource',
    params: { uri: 'notes://all' },
    pick: ({ contents }) => contents[0].text,
    expected: LISTED,
  },
  { method: 'listPrompts', pick: ({ prompts }) => prompts[0].name, expected: 'weekly_review' },
  {
    method: 'getPrompt',
    params: { name: 'weekly_review' },
    pick: ({ messages }) => messages[0].content.text.endsWith(LISTED),
    expected: true,
  },
  call('delete_note', { index: 1 }, textOf, `Deleted note 1: ${NOTE}`),
];
const WITH_FAILURES = [
  ...STEPS,
  call('add_note', {}, (result) => result.isError && /\btext\b/.test(textOf(result)), true),
  call('delete_note', { index: 1 }, ({ isError }) => isError, true),
  call('no_such_tool', {}, ({ code }) => code, -32602),
];

function check({ method, pick, expected }, outcome) {
  if (outcome instanceof Error && typeof expected !== 'number') throw outcome;
  assert.deepEqual(pick(outcome), expected, `${method} gave ${JSON.stringify(outcome)}`);
}

async function converse(t, client, Transport) {
  const faults = [];
  client.onerror = (error) => faults.push(error);
  t.after(() => client.close());
  await client.connect(new Transport({ command: process.execPath, args: notesArgs() }));
  assert.equal(client.getServerVersion().name, 'notes');
  for (const step of WITH_FAILURES) check(step, await client[step.method](step.params).catch((error) => error));
  assert.deepEqual(faults, []);
}

test('the TypeScript client 1.32.3', (t) => converse(t, new Client1(INFO), Stdio1));

for (const { mode, revision } of [
  { mode: 'legacy', revision: '2025-11-25' },
  { mode: 'auto', revision: '2026-07-28' },
  { mode: { pin: '2026-07-28' }, revision: '2026-07-28' },
]) {
  test(`the TypeScript client 2.6.0, in the mode ${JSON.stringify(mode)}, speaks ${revision}`, async (t) => {
    const client = new Client2(INFO, { versionNegotiation: { mode } });
    await converse(t, client, Stdio2);
    assert.equal(client.getNegotiatedProtocolVersion(), revision);
  });
}

test('the Python client', async () => {
  const steps = WITH_FAILURES.map(({ method, params = {} }) => [
    method.replace(/[A-Z]/, '_$&').toLowerCase(),
    ...Object.values(params),
  ]);
  const args = [
    inInterop('peers/client.py'),
    JSON.stringify([['initialize'], ...steps]),
    process.execPath,
    ...notesArgs(),
  ];
  const [{ serverInfo, protocolVersion }, ...outcomes] = JSON.parse(await run(python(), args));
  assert.deepEqual([serverInfo.name, protocolVersion], ['notes', '2025-11-25']);
  for (const [at, step] of WITH_FAILURES.entries()) check(step, outcomes[at]);
});

test("the Inspector's command line, with a new server process for each step", async () => {
  const flags = {
    listTools: () => ['tools/list'],
    listResources: () => ['resources/list'],
    listPrompts: () => ['prompts/list'],
    callTool: (params) => [
      'tools/call',
      '--tool-name',
      params.name,
      '--tool-arg',
      ...Object.entries(params.arguments).map((pair) => pair.join('=')),
    ],
    readResource: ({ uri }) => ['resources/read', '--uri', uri],
    getPrompt: ({ name }) => ['prompts/get', '--prompt-name', name],
  };
  const inspector = [official('inspector/clients/launcher/build/index.js'), '--cli', process.execPath, ...notesArgs()];
  // A home of its own keeps it away from the user's settings.
  const env = { PATH: process.env.PATH, HOME: scratch() };
  for (const step of STEPS) {
    check(
      step,
      JSON.parse(await run(node24(), [...inspector, '--method', ...flags[step.method](step.params)], { env })),
    );
  }
});
