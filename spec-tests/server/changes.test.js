// Changes to lists and resources in both eras, and the cache that they empty.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { noPrompts, noResources, noTools, notification, prompt, resource, serveText, tool } from 'baremcp/server';
import { ERAS, pair } from '../support/pair.js';
import { echo, KEY, meta, open, REVISIONS, request, STATELESS, turn } from '../support/raw-client.js';
import { connected, discovered } from '../support/scripted-server.js';

const EMPTY = [noTools, noPrompts, noResources];
const A = 'x://a';

for (const revision of REVISIONS) {
  test(`${revision}: a subscriber hears what it named, once for each change, until it closes`, async (t) => {
    const { server, client, errors } = await pair(t, revision, EMPTY);
    const heard = [];
    const subscription = await client.subscribe({ lists: ['tools', 'resources'], uris: [A] }, (one) => heard.push(one));
    server.add(
      echo,
      tool('other', {}, () => ''),
      prompt('p', {}, () => ''),
      resource(A, { name: 'a' }, () => ''),
    );
    server.remove(echo);
    server.remove(echo);
    for (const uri of [A, 'x://b']) server.changed({ uri });
    await turn();
    assert.deepEqual(heard.splice(0), [{ list: 'tools' }, { list: 'resources' }, { list: 'tools' }, { uri: A }]);
    await subscription.close();
    server.add(echo);
    server.changed({ uri: A });
    await turn();
    assert.deepEqual([heard, errors, await subscription.closed], [[], [], undefined]);
  });
}

for (const revision of ERAS) {
  test(`${revision}: subscriptions that overlap are independent, and end with the connection`, async (t) => {
    const { server, client, errors } = await pair(t, revision, EMPTY);
    const heard = [];
    const first = await client.subscribe({ uris: [A] }, () => assert.fail('first'));
    const second = await client.subscribe({ uris: [A] }, ({ uri }) => heard.push(uri));
    server.changed({ uri: A });
    await turn();
    await first.close();
    await first.close();
    server.changed({ uri: A });
    await turn();
    assert.deepEqual([heard, errors.map(({ message }) => message)], [[A, A], ['first']]);
    await client.close();
    assert.equal((await second.closed).name, 'ClosedError');
    assert.deepEqual([server.changeListeners.size, server.inFlight], [0, 0]);
  });

  test(`${revision}: a subscription that is malformed, undeclared or aborted is refused`, async (t) => {
    const { server, client } = await pair(t, revision, [echo]);
    for (const interest of [A, { uris: A }, { lists: 'tools' }, undefined])
      await assert.rejects(client.subscribe(interest, assert.fail), /needs { lists, uris }/);
    for (const interest of [{ uris: [A] }, { lists: ['prompts'] }])
      await assert.rejects(client.subscribe(interest, assert.fail), { name: 'CapabilityError' });
    const signal = AbortSignal.abort(new Error('no'));
    await assert.rejects(client.subscribe({ lists: ['tools'] }, assert.fail, { signal }), signal.reason);
    await turn();
    assert.equal(server.inFlight, 0);
  });

  test(`${revision}: output is not judged by the schema of a tool that has since changed`, async (t) => {
    const typed = (type, n) =>
      tool('n', { output: { type: 'object', properties: { n: { type } } } }, () => ({ structuredContent: { n } }));
    const old = typed('number', 1);
    const { server, client } = await pair(t, revision, [old]);
    await client.subscribe({ lists: ['tools'] }, () => {});
    await client.listTools();
    server.remove(old);
    server.add(typed('string', 'one'));
    await turn();
    assert.deepEqual((await client.callTool('n')).structuredContent, { n: 'one' });
  });

  test(`${revision}: a change of roots is announced only after a handshake`, async (t) => {
    let heard = 0;
    const features = [notification('notifications/roots/list_changed', () => heard++)];
    const { client } = await pair(t, revision, features, {}, { roots: () => [] });
    await client.rootsChanged();
    await turn();
    assert.equal(heard, revision === STATELESS ? 0 : 1);
  });
}

test('a listen request is acknowledged first with what is granted, and each message carries its id', async () => {
  const { server, connection, start, send } = open(STATELESS, [noTools]);
  const _meta = { [`${KEY}subscriptionId`]: 'L' };
  const notifications = { toolsListChanged: true, promptsListChanged: true, resourceSubscriptions: [A] };
  const [ack] = await start('L', 'subscriptions/listen', { notifications });
  assert.equal(ack.method, 'notifications/subscriptions/acknowledged');
  assert.deepEqual(ack.params, { notifications: { toolsListChanged: true }, _meta });
  server.add(
    echo,
    prompt('p', {}, () => ''),
  );
  server.changed({ uri: A });
  assert.deepEqual(await send(), [{ jsonrpc: '2.0', method: 'notifications/tools/list_changed', params: { _meta } }]);
  connection.close();
});

test('a listen request with a malformed filter is refused', async () => {
  const { ask } = open(STATELESS, EMPTY);
  const filters = [A, [1], ['x'.repeat(65_537)], Array(10_001).fill(A)].map((uris) => ({
    resourceSubscriptions: uris,
  }));
  for (const notifications of [undefined, [], ...filters])
    assert.equal((await ask('subscriptions/listen', { notifications })).error.code, -32602);
});

test('a client that cannot be written to is reported, and the others still hear of a change', async () => {
  const reported = [];
  const { server, start, send } = open(STATELESS, [noTools], { onError: ({ message }) => reported.push(message) });
  const params = { notifications: { toolsListChanged: true }, _meta: meta() };
  const broken = serveText(server, (text) => text.includes('list_changed') && assert.fail('gone'));
  broken.receive(request(1, 'subscriptions/listen', params));
  await start(1, 'subscriptions/listen', params);
  server.add(echo);
  assert.deepEqual([(await send()).length, reported], [1, ['gone']]);
});

async function listening(interest) {
  const capabilities = { tools: { listChanged: true }, resources: { subscribe: true } };
  const peer = await connected({ 'server/discover': { result: { ...discovered.result, capabilities } } });
  const opening = peer.client.subscribe(interest, () => {});
  const { id } = peer.sent[0];
  const grant = (notifications) =>
    peer.say({
      method: 'notifications/subscriptions/acknowledged',
      params: { notifications, _meta: { [`${KEY}subscriptionId`]: id } },
    });
  return { ...peer, opening, id, grant };
}

test('a subscription of which only some URIs are granted is cancelled, and the error names the rest', async () => {
  const { opening, grant, methods } = await listening({ uris: [A, 'x://b'] });
  grant({ resourceSubscriptions: [A] });
  await assert.rejects(opening, { name: 'CapabilityError', message: /changes to x:\/\/b$/ });
  assert.deepEqual(methods(), ['subscriptions/listen', 'notifications/cancelled']);
});

test('the acknowledgement has a timeout, and the subscription has none', async () => {
  const silent = await listening({ lists: ['tools'] });
  silent.clock.advance(60_000);
  await assert.rejects(silent.opening, { name: 'TimeoutError' });

  const { opening, grant, clock, say, id } = await listening({ lists: ['tools'] });
  grant({ toolsListChanged: true });
  const { closed } = await opening;
  clock.advance(1e9);
  say({ id, result: { resultType: 'complete' } });
  assert.match((await closed).message, /the server ended/);
});

const cache = { ttlMs: 1000, cacheScope: 'public' };
const cached = resource('x://{text}', { name: 'x', cache }, ({ text }) => text);

for (const revision of ERAS) {
  test(`${revision}: results are reused until their time is up, where the revision has hints`, async (t) => {
    t.mock.timers.enable({ apis: ['Date'] });
    t.mock.method(performance, 'now', () => Date.now());
    const { client, sent } = await pair(t, revision, [cached, echo], { cache });
    const first = await client.readResource(A);
    assert.deepEqual(
      [first.ttlMs, first.cacheScope],
      revision === STATELESS ? [1000, 'public'] : [undefined, undefined],
    );
    first.contents.length = 0;
    for (const ms of [999, 1]) {
      t.mock.timers.tick(ms);
      assert.equal((await client.readResource(A)).contents[0].text, 'a');
      await client.listTools();
    }
    assert.deepEqual([sent('resources/read'), sent('tools/list')], revision === STATELESS ? [2, 1] : [3, 2]);
  });
}

test('the cache is passed over for other params, other meta, fresh, answers, a subscription and a change', async (t) => {
  t.mock.timers.enable({ apis: ['Date'] });
  t.mock.method(performance, 'now', () => Date.now());
  const { server, client, sent } = await pair(t, STATELESS, [cached, echo], { cache });
  const asks = async (options, params) => {
    const before = sent('resources/read');
    await client.request('resources/read', { uri: A, ...params }, options);
    return sent('resources/read') > before;
  };
  assert.deepEqual([await asks(), await asks(), await asks({ meta: { traceparent: 't' } })], [true, false, false]);
  const answers = [{}, { inputResponses: {} }];
  for (const args of [[{}, { uri: 'x://b' }], [{ meta: { lang: 'no' } }], [{ fresh: true }], answers, answers])
    assert.ok(await asks(...args));
  await client.subscribe({ lists: ['tools'], uris: [A] }, () => {});
  assert.deepEqual([await asks(), await asks(), (await client.listTools()).length], [true, false, 1]);
  server.changed({ uri: A });
  server.remove(echo);
  await turn();
  assert.deepEqual([await asks(), await client.listTools()], [true, []]);
});

test('past maxCacheBytes the oldest result goes, and one that is too large displaces nothing', async (t) => {
  t.mock.timers.enable({ apis: ['Date'] });
  t.mock.method(performance, 'now', () => Date.now());
  const { client, sent } = await pair(t, STATELESS, [cached], {}, { maxCacheBytes: 5000 });
  const [a, b, huge] = ['a'.repeat(1000), 'b'.repeat(1000), 'c'.repeat(5000)];
  const counts = [];
  for (const text of [a, huge, a, b, b, a]) {
    await client.readResource(`x://${text}`);
    counts.push(sent('resources/read'));
  }
  assert.deepEqual(counts, [1, 2, 2, 3, 3, 4]);
});
