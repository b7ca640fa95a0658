// Zod, ArkType and Valibot schemas serve as a tool's `input` and `output`, for the compiler and at run time.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import * as v from 'valibot';
import { connect } from '../../dist/client/index.js';
import { memoryTransport } from '../../dist/node/index.js';
import { tool } from '../../dist/server/index.js';
import { inInterop, tsc } from './support/places.js';

const source = inInterop('peers/schema-libraries.ts');
// As deep in the tree as its source, so that its imports lead to the same files.
const outfile = inInterop('.cache/schema-libraries.js');
await build({ entryPoints: [source], outfile, format: 'esm' });
const { server } = await import(pathToFileURL(outfile).href);

test('arguments are inferred from each library, and output of the wrong type does not compile', async () => {
  assert.equal(await tsc(['--noEmit', '--skipLibCheck', source]), '');
});

for (const library of ['zod', 'arktype', 'valibot']) {
  test(`${library} describes a tool, parses its arguments and checks its output`, async (t) => {
    const client = await connect(memoryTransport(server), { name: 'interop', version: '1.0.0' });
    t.after(() => client.close());
    const { inputSchema, outputSchema } = (await client.listTools()).find(({ name }) => name === library);
    assert.deepEqual(inputSchema.required, ['word']);
    assert.equal(inputSchema.properties.word.type, 'string');
    assert.equal(inputSchema.properties.times.maximum, 10);
    assert.equal(outputSchema.properties.total.minimum, 1);

    assert.deepEqual((await client.callTool(library, { word: 'four' })).structuredContent, { total: 8 });
    const refused = await client.callTool(library, { word: 'four', times: 11 });
    assert.equal(refused.isError, true);
    assert.match(refused.content[0].text, /times: .*10/);
    await assert.rejects(client.callTool(library, { word: '' }), { code: -32603 });
  });
}

test('a Valibot schema without its converter fails when the tool is defined', () => {
  assert.throws(() => tool('bare', { input: v.object({}) }, () => ''), /"bare".*JSON Schema/);
});
