// With no handshake a broken stream cannot be resumed. A harmless request is then sent anew, and a tool call never is.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { events, json, on, result, scripted, status } from '../support/scripted-fetch.js';

const failing = () => new ReadableStream({ pull: (controller) => controller.error(new TypeError('terminated')) });
const BREAKS = {
  'a stream that ends with no answer': () => events(': nothing more\n\n'),
  'a JSON body that is cut': () => status(200, failing(), { 'content-type': 'application/json' }),
  'a connection that is reset': () => Promise.reject(new TypeError('fetch failed', { cause: { code: 'ECONNRESET' } })),
};
const BROKEN_OFF = { name: 'ClosedError', message: /broke off .*may or may not have run/ };
const contents = [{ uri: 'a://b', text: 'c' }];

for (const [name, breakOff] of Object.entries(BREAKS)) {
  test(`after ${name}, a read is sent once more, under a new id`, async (t) => {
    const answer = ({ id }) =>
      server.all('resources/read').length === 1 ? breakOff() : json(result(id, { contents }));
    const server = scripted('stateless', on('resources/read', answer));
    const client = await server.connect(t);
    assert.deepEqual((await client.readResource('a://b')).contents, contents);
    const [first, second] = server.all('resources/read');
    assert.notEqual(second.id, first.id);
    assert.deepEqual(second.params, first.params);
  });
}

// Each row: the era, the method, and how often it is sent to a server that always breaks off.
for (const [era, method, times] of [
  ['stateless', 'tools/list', 2],
  ['stateless', 'tools/call', 1],
  ['stateless', 'example/transfer', 1],
  ['handshake', 'tools/list', 1],
]) {
  test(`${method} that always breaks off is sent ${times === 1 ? 'once' : 'twice'} in the ${era} era, and then fails`, async (t) => {
    const server = scripted(era, on(method, BREAKS['a stream that ends with no answer']));
    const client = await server.connect(t);
    await assert.rejects(client.request(method, { name: 'a' }), BROKEN_OFF);
    assert.equal(server.all(method).length, times);
  });
}
