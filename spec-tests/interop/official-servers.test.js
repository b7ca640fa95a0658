// Our client uses the official reference servers, and a server on the official Python SDK, over stdio.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { connect } from '../../dist/client/index.js';
import { spawnServer } from '../../dist/node/index.js';
import { python } from './support/conda.js';
import { inInterop, official, scratch } from './support/places.js';

const TEXT = 'Café 日本語 🎉 \u2028 "quoted"\nsecond line';
const textOf = (result) => result.content[0].text;
const reference = (name, args = [], env = {}) => ({
  command: process.execPath,
  args: [official(`server-${name}/dist/index.js`), ...args],
  env,
});

/** Connects and lists the tools, so that structured output is checked. Any fault that the client reports fails the test. */
async function open(t, server, revision) {
  const faults = [];
  const client = await connect(spawnServer(server), {
    name: 'interop',
    version: '1.0.0',
    revision,
    onError: (error) => faults.push(error),
  });
  t.after(async () => {
    await client.close();
    assert.deepEqual(faults, []);
  });
  assert.equal(client.revision, revision ?? '2025-11-25');
  assert.notEqual((await client.listTools()).length, 0);
  await client.ping();
  return client;
}

test('the everything server: content, structured output, progress, resources, prompts and errors', async (t) => {
  const client = await open(t, reference('everything'));
  assert.equal(textOf(await client.callTool('echo', { message: TEXT })), `Echo: ${TEXT}`);
  assert.equal((await client.callTool('get-sum', { a: 'one', b: 2 })).isError, true);
  const image = (await client.callTool('get-tiny-image')).content.find(({ type }) => type === 'image');
  assert.equal(Buffer.from(image.data, 'base64').toString('latin1', 1, 4), 'PNG');
  const weather = await client.callTool('get-structured-content', { location: 'Chicago' });
  assert.equal(typeof weather.structuredContent.temperature, 'number');

  const steps = [];
  await client.callTool(
    'trigger-long-running-operation',
    { duration: 0.1, steps: 3 },
    { onProgress: ({ progress }) => steps.push(progress) },
  );
  assert.deepEqual(steps, [1, 2, 3]);
  await assert.rejects(client.callTool('trigger-long-running-operation', { duration: 1, steps: 1 }, { timeoutMs: 1 }), {
    name: 'TimeoutError',
  });

  const [{ uri }] = await client.listResources();
  assert.equal((await client.readResource(uri)).contents[0].uri, uri);
  const blobs = (await client.listResourceTemplates()).find(({ uriTemplate }) => uriTemplate.includes('blob'));
  const { contents } = await client.readResource(blobs.uriTemplate.replace(/{.*}/, '7'));
  assert.match(atob(contents[0].blob), /Resource 7/);
  assert.ok((await client.listPrompts()).some(({ name }) => name === 'args-prompt'));
  assert.match((await client.getPrompt('args-prompt', { city: 'Oslo' })).messages[0].content.text, /Oslo/);
  await assert.rejects(client.request('tools/delete_everything'), { code: -32601 });
});

for (const revision of ['2024-11-05', '2025-03-26', '2025-06-18']) {
  test(`the everything server, pinned to ${revision}`, async (t) => {
    const client = await open(t, reference('everything'), revision);
    assert.match(textOf(await client.callTool('get-sum', { a: 40, b: 2 })), /42/);
  });
}

test('the filesystem server: a large file goes there and back, and what it did not declare is not asked for', async (t) => {
  const folder = scratch();
  const client = await open(t, reference('filesystem', [folder]));
  const [path, content] = [join(folder, 'large.txt'), TEXT.repeat(20_000)];
  await client.callTool('write_file', { path, content });
  assert.ok(readFileSync(path, 'utf8') === content);
  assert.ok(textOf(await client.callTool('read_text_file', { path })) === content);
  const outside = join(scratch(), 'outside.txt');
  writeFileSync(outside, 'text');
  assert.equal((await client.callTool('read_text_file', { path: outside })).isError, true);
  await assert.rejects(client.listPrompts(), { name: 'CapabilityError', message: /"prompts"/ });
});

test('the memory server: it gets its environment, and finds what it stored', async (t) => {
  const file = join(scratch(), 'memory.jsonl');
  const client = await open(t, reference('memory', [], { MEMORY_FILE_PATH: file }));
  const entities = [{ name: 'demo', entityType: 'event', observations: [TEXT] }];
  await client.callTool('create_entities', { entities });
  assert.deepEqual((await client.callTool('search_nodes', { query: 'café' })).structuredContent.entities, entities);
  assert.match(readFileSync(file, 'utf8'), /Café/);
});

test('a FastMCP notes server: tools, progress, resources, a template and a prompt', async (t) => {
  const client = await open(t, { command: python(), args: [inInterop('peers/notes_server.py')] });
  assert.equal(client.serverInfo.name, 'python-notes');
  const steps = [];
  assert.equal(
    textOf(await client.callTool('add_note', { text: TEXT }, { onProgress: ({ progress }) => steps.push(progress) })),
    'saved 1',
  );
  assert.deepEqual(steps, [1]);
  assert.deepEqual((await client.callTool('search_notes', { query: 'CAFÉ' })).structuredContent, { result: [TEXT] });
  assert.equal((await client.callTool('add_note')).isError, true);
  assert.equal((await client.listResources())[0].uri, 'notes://all');
  assert.equal((await client.listResourceTemplates())[0].uriTemplate, 'notes://one/{index}');
  for (const uri of ['notes://all', 'notes://one/1'])
    assert.equal((await client.readResource(uri)).contents[0].text, TEXT);
  assert.equal(
    (await client.getPrompt('weekly_review', { tone: 'briefly' })).messages[0].content.text,
    `Review, briefly: ${TEXT}`,
  );
  assert.equal(textOf(await client.callTool('delete_note', { index: 1 })), TEXT);
});
