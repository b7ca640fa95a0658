// A check shows no credential that its user gave, however a server repeats it, and judges what the server really sent.
// interop/slow/cli-check-secrets.test.js has each output of the command.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { baselineOf, checkServer, checkTranscript } from 'baremcp/check';
import { httpTarget, stdioTarget } from 'baremcp/node/check';
import { CheckRedactor } from '../../dist/check/check-redactor.js';
import { redacted } from '../../dist/check/record.js';
import { RecordingRedactor } from '../../dist/check/redact.js';
import { memoryTarget, skippingClock } from '../support/check-target.js';

/** Any four characters of it in a row tell of a leak. */
const KEY = `zq${'Zq/zQ9+'.repeat(12)}`;
const LEAK = /[zq/9+]{4}/i;

async function check(faults, secrets = [KEY]) {
  const events = [];
  const options = { timers: skippingClock(), revision: '2025-11-25', secrets, onEvent: (one) => events.push(one) };
  const report = await checkServer(memoryTarget(faults), options);
  return { report, shown: JSON.stringify([report, events, report.failure ?? baselineOf(report)]) };
}

const tallyOf = ({ rules }) => rules.map(({ rule, kept, broken }) => [rule.id, kept, broken]);

const withTool = (members) => ({
  tell({ result }) {
    if (result?.tools?.[0]?.name === 'add') Object.assign(result.tools[0], members);
  },
});
const instead = (answer) => ({
  hear({ id }, line) {
    line.say(answer(id));
    return true;
  },
});

const REPEATS = {
  "a tool's name": withTool({ name: KEY, title: 7 }),
  'a name that is cut': withTool({ name: 'n'.repeat(380) + KEY, title: 7 }),
  'the name of a member': withTool({ _meta: { [KEY]: 1 } }),
  'a value that the validator cuts': withTool({ annotations: { readOnlyHint: KEY } }),
  'a line that is cut': withTool({ description: `${KEY} `.repeat(20), title: 7 }),
  'JSON within a text': withTool({ description: JSON.stringify({ KEY }).replaceAll('/', '\\/'), title: 7 }),
  'a refusal that is cut': instead((id) => ({
    jsonrpc: '2.0',
    id,
    error: { code: 1, message: '.'.repeat(350) + KEY },
  })),
  'noise that is cut': instead(() => '.'.repeat(380) + KEY),
};

for (const [where, faults] of Object.entries(REPEATS)) {
  test(`a secret in ${where} is judged as it is, and shown nowhere`, async () => {
    const [open, hidden] = [await check(faults, []), await check(faults)];
    assert.match(open.shown, LEAK);
    assert.doesNotMatch(hidden.shown, LEAK);
    assert.match(hidden.shown, /\[redacted\]/);
    assert.deepEqual(tallyOf(hidden.report), tallyOf(open.report));
  });
}

test("a secret that is one of the protocol's words changes no verdict", async () => {
  const { report } = await check({}, ['server', 'result', 'jsonrpc']);
  assert.deepEqual(tallyOf(report), tallyOf((await check({}, [])).report));
});

test('what a cut has left of a secret is hidden, at either end or both', () => {
  const redactor = new CheckRedactor(['dummy-key-123', 'first line\nsecond line', '12345678']);
  for (const [text, shown] of [
    ['got "dummy-k…" here', 'got "[redacted]…" here'],
    ['ended: …key-123 and more', 'ended: …[redacted] and more'],
    ['…my-key…', '…[redacted]…'],
    ['a dummy… or dummy', 'a [redacted]… or dummy'],
    ['log: second line', 'log: [redacted]'],
    ['and…so on…', 'and…so on…'],
  ])
    assert.equal(redactor.text(text), shown);
  assert.deepEqual(redactor.value([12345678, 1234]), ['[redacted]', 1234]);
});

test('bytes that are not UTF-8 are quoted with a mark at each cut', async () => {
  const message = { jsonrpc: '2.0', method: 'notifications/x', params: { a: `${KEY}\ufffd${KEY}` } };
  const event = { from: 'server', message, lost: 'bytes that are not UTF-8' };
  const { rules } = await checkTranscript(
    [{ transcript: 1, revision: '2025-11-25' }, event].map((one) => JSON.stringify(one)),
  );
  const [{ found }] = rules.find(({ rule }) => rule.id === 'jsonrpc/utf-8').findings;
  assert.match(new CheckRedactor([KEY]).text(found), /"…\[redacted\]\ufffd\[redacted\]…"$/);
});

test('an HTTP target knows the credentials in its headers and its URL', () => {
  const headers = {
    authorization: `Basic ${btoa('someone:dummy-password')}`,
    cookie: 'a=dummy-cookie-1; b=dummy-cookie-2',
    'x-key': 'Bearer dummy-header',
  };
  const url = 'http://127.0.0.1/streamable/dummy-path-1/mcp?sig=dummy%2bquery&k=dummy-query-2&toolset=search';
  const redactor = new CheckRedactor(httpTarget(url, { headers }).secrets());
  const hidden = ['dummy-password', btoa('someone:dummy-password'), 'dummy-cookie-1', 'dummy-cookie-2', 'dummy-header'];
  for (const secret of [...hidden, 'dummy-path-1', 'dummy+query', 'dummy%2bquery', 'dummy-query-2'])
    assert.equal(redactor.text(secret), '[redacted]', secret);
  assert.equal(redactor.text('Bearer streamable search'), 'Bearer streamable search');
});

test('the arguments of a server stay out of the end of its stderr, and of the error if it cannot start', async () => {
  const options = { timers: globalThis, revision: '2025-11-25' };
  const args = ['-e', 'console.error(process.argv[2] + ".".repeat(270))', '--', '--auth', KEY];
  const { failure } = await checkServer(stdioTarget({ command: process.execPath, args }), options);
  assert.match(failure, /its stderr ended: …\[redacted\]\.{270}$/);
  await assert.rejects(checkServer(stdioTarget({ command: 'baremcp-no-such-program', args }), options), {
    message: /--auth \[redacted\]/,
  });
});

test('a recording keeps a secret out of an error page', () => {
  const event = { from: 'server', http: { id: 1, status: 404, body: 'no /mcp?key=dummy-key-1' } };
  assert.equal(redacted(event, new RecordingRedactor(['dummy-key-1'])).http.body, 'no /mcp?key=[redacted]');
});
