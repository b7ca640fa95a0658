// A server may end a session in the middle of a check. The probes that follow must still reach it.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { test } from 'node:test';
import { checkServer } from 'baremcp/check';
import { httpTarget } from 'baremcp/node/check';

const revision = '2025-03-26';

/** Checks a server that wrongly refuses batches, and ends a session on the first message with the method `fatal`. */
async function check(t, fatal) {
  const sessions = new Set();
  let [count, hasEndedOne] = [0, false];
  const server = createServer(async (request, response) => {
    const message = await json(request).catch(() => undefined);
    const { id = null, method } = Object(message);
    const send = (status, members, headers) =>
      response
        .writeHead(status, { 'content-type': 'application/json', ...headers })
        .end(JSON.stringify({ jsonrpc: '2.0', id, ...members }));
    const refuse = (status, code) => send(status, { error: { code, message: 'Refused' } });
    const session = request.headers['mcp-session-id'];
    if (request.method !== 'POST') return response.writeHead(405).end();
    if (method === 'initialize') {
      sessions.add(`session-${++count}`);
      const result = { protocolVersion: revision, capabilities: {}, serverInfo: { name: 's', version: '1' } };
      return send(200, { result }, { 'mcp-session-id': `session-${count}` });
    }
    if (!sessions.has(session)) return refuse(404, -32600);
    if (Array.isArray(message) || !message) return refuse(400, -32600);
    if (fatal && method === fatal && !hasEndedOne) hasEndedOne = sessions.delete(session);
    if (id === null) return response.writeHead(202).end();
    return method === 'ping' ? send(200, { result: {} }) : refuse(200, -32601);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close().closeAllConnections());
  const target = httpTarget(`http://127.0.0.1:${server.address().port}/mcp`);
  const { rules, notes } = await checkServer(target, { timers: globalThis, revision, quietMs: 50 });
  return { status: rules.find(({ rule }) => rule.id === 'jsonrpc/batch-answered').status, notes };
}

for (const fatal of ['notifications/cancelled', '__proto__']) {
  test(`a fault is still found after ${fatal} has ended the session, and the report says so`, async (t) => {
    assert.deepEqual(await check(t, fatal), {
      status: 'failed',
      notes: [`on ${revision}, the server ended a session, and the check went on in a new one`],
    });
  });
}

test('a server that keeps its session draws no such note', async (t) => {
  assert.deepEqual(await check(t), { status: 'failed', notes: [] });
});
