// The tour's conversations without a browser, and the demo's width in a terminal.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { test } from 'node:test';
import { setImmediate as settle } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { connect } from 'baremcp/client';
import { spawnServer } from 'baremcp/node';
import { chooseTea } from '../../dist/cli/demo-script.js';
import { LiveConversation } from '../../dist/page/tour/conversation.js';
import { STEPS } from '../../dist/page/tour/steps.js';
import { NEWEST_HANDSHAKE, REVISIONS } from '../../dist/protocol/revisions.js';
import { steps } from '../support/tour.js';

async function play(t, step, revision) {
  const lines = [];
  const conversation = new LiveConversation(step, revision, { onLine: (line) => lines.push(line), elicit: chooseTea });
  t.after(() => conversation.close());
  await conversation.play('1.0.0');
  await settle();
  return { conversation, lines };
}

test('the page has the steps of the manual, and names sources that exist', () => {
  assert.deepEqual(
    STEPS.map(({ title }) => title),
    steps.map(({ title }) => title),
  );
  for (const file of STEPS.flatMap(({ sources }) => sources))
    assert.ok(existsSync(new URL(`../../lib/${file}`, import.meta.url)), file);
});

for (const revision of REVISIONS) {
  test(`on ${revision.name}, each step says all its comments, truly, and breaks no rule`, async (t) => {
    for (const step of STEPS) {
      const { lines } = await play(t, step, revision);
      const { opening, moves } = step.scene(revision);
      const cues = [opening, ...moves].flatMap((passage) => passage.cues);
      assert.deepEqual(
        lines.flatMap(({ cue }) => cue ?? []),
        cues,
        lines.map(({ text }) => text).join('\n'),
      );
      for (const { cue, text } of lines)
        for (const part of cue?.holds ?? []) assert.ok(text.includes(part), `${part} in ${text}`);
      assert.deepEqual(
        lines.flatMap(({ broken }) => broken.map(({ rule }) => rule.id)),
        [],
        step.title,
      );
    }
  });
}

test("the page's kettle lists the tools of the example", async (t) => {
  const kettle = fileURLToPath(new URL('../../dist/examples/kettle.js', import.meta.url));
  const options = { name: 'test', version: '1', revision: NEWEST_HANDSHAKE.name };
  const example = await connect(spawnServer({ command: process.execPath, args: [kettle] }), options);
  t.after(() => example.close());
  const { conversation, lines } = await play(t, STEPS.at(-1), NEWEST_HANDSHAKE);
  conversation.send('{"jsonrpc":"2.0","id":101,"method":"tools/list"}');
  await settle();
  assert.deepEqual(lines.at(-1).event.message.result.tools, await example.listTools());
});

test('a line written by hand gets the true answer, and its verdict however often it is sent', async (t) => {
  const { conversation, lines } = await play(t, STEPS[0], NEWEST_HANDSHAKE);
  const send = async (text) => {
    conversation.send(text);
    await settle();
    return { code: lines.at(-1).event.message.error?.code, isBroken: lines.at(-2).broken.length > 0 };
  };
  assert.deepEqual(await send('{\n"jsonrpc":"2.0",\r\n"id":7,"method":"ping"}\n'), {
    code: undefined,
    isBroken: false,
  });
  assert.equal((await send('{"jsonrpc":"2.0","id":8,"method":"nope"}')).code, -32601);
  assert.deepEqual(await send('{"jsonrpc":"2.0","id":9,"method":"tools/call","params":{}}'), {
    code: -32602,
    isBroken: true,
  });
  for (let time = 0; time < 15; time++) assert.deepEqual(await send('{broken'), { code: -32700, isBroken: true });
});

for (const columns of [undefined, 40]) {
  test(`the demo fits ${columns ?? 'a pipe, at 100'} columns, and cuts nothing`, () => {
    const main = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));
    const width = `data:text/javascript,process.stdout.columns=${columns}`;
    const output = execFileSync(process.execPath, ['--import', width, main, 'demo'], { encoding: 'utf8' });
    assert.deepEqual(
      output.split('\n').filter((line) => line.length > (columns ?? 100)),
      [],
    );
    const messages = output.replaceAll('\n    ', '').match(/(?<=^ {2}[→←] ){.*/gm);
    assert.ok(messages.length > 40);
    for (const message of messages) assert.equal(JSON.parse(message).jsonrpc, '2.0');
  });
}
