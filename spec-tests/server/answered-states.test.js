// A connection that holds `requestState` in memory lets go of the rounds that have been answered.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createServer, interactive, serveText, tool } from 'baremcp/server';
import { KEY, meta } from '../support/raw-client.js';

const _meta = { ...meta(), [`${KEY}clientCapabilities`]: { elicitation: {} } };

function setUp(limits) {
  const ask = interactive(async (_, call) => (await call.elicit('go', 'Go?')).action);
  let respond;
  const server = createServer({ name: 's', version: '1', ...limits }, [tool('ask', {}, ask)]);
  const connection = serveText(server, (text) => respond(JSON.parse(text)));
  let id = 0;
  const call = (more) =>
    new Promise((resolve) => {
      respond = resolve;
      connection.receive(
        JSON.stringify({ jsonrpc: '2.0', id: ++id, method: 'tools/call', params: { name: 'ask', _meta, ...more } }),
      );
    });
  const start = async () => (await call()).result.requestState;
  async function answer(requestState, action = 'accept') {
    const { result, error } = await call({ requestState, inputResponses: { go: { action } } });
    return error?.message ?? result.content[0].text;
  }
  async function finish(count) {
    for (let done = 0; done < count; done++) assert.equal(await answer(await start()), 'accept');
  }
  return { start, answer, finish };
}

test('an answered round can be repeated until eight more have been answered', async () => {
  const { start, answer, finish } = setUp();
  const state = await start();
  for (let count = 0; count < 20; count++) assert.equal(await answer(state), 'accept');
  await finish(7);
  assert.equal(await answer(state), 'accept');
  await finish(1);
  assert.match(await answer(state), /was answered already/);
});

test('a server that runs fewer calls at once keeps no more answered rounds than that', async () => {
  const { start, answer, finish } = setUp({ maxInFlight: 2 });
  const state = await start();
  assert.equal(await answer(state), 'accept');
  await finish(1);
  assert.equal(await answer(state), 'accept');
  await finish(1);
  assert.match(await answer(state), /was answered already/);
});

test('a round that is unanswered, or whose answer was refused, outlasts any number of finished ones', async () => {
  const { start, answer, finish } = setUp();
  const [waiting, refused] = [await start(), await start()];
  assert.match(await answer(refused, 'perhaps'), /Invalid answer/);
  await finish(300);
  assert.deepEqual([await answer(waiting), await answer(refused)], ['accept', 'accept']);
});
