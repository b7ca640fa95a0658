// The page of `--html` in Chromium, made by a packed install and opened from disk. No test may see an error in the
// console, or a request for anything but the file.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, afterEach, before, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { openPage } from './support/chromium.js';
import { installPacked } from './support/packed.js';
import { scratch } from './support/places.js';

const project = scratch();
const problems = [];
let page;
let closeBrowser;

before(async () => {
  await installPacked(project);
  page = await openPage({ after: (close) => (closeBrowser = close) });
  page.on('console', (message) => problems.push(message.text()));
  page.on('pageerror', (error) => problems.push(error.message));
  page.on('request', (request) => /^data:|^file:.*\/page\.html$/.test(request.url()) || problems.push(request.url()));
});
afterEach(() => assert.deepEqual(problems.splice(0), []));
after(() => closeBrowser?.());

/** Runs the installed command with `--html`, and opens what it printed. */
async function open(command, ...args) {
  const options = { cwd: project, encoding: 'utf8', maxBuffer: Infinity };
  const { stdout, status } = spawnSync('node_modules/.bin/baremcp', [command, '--html', ...args], options);
  writeFileSync(join(project, 'page.html'), stdout);
  const started = performance.now();
  await page.goto(pathToFileURL(join(project, 'page.html')).href);
  await rows().first().waitFor();
  return { status, html: stdout, ms: performance.now() - started };
}

function openRecording(events, name = 'recording.jsonl') {
  writeFileSync(join(project, name), [{ transcript: 1 }, ...events].map((one) => `${JSON.stringify(one)}\n`).join(''));
  return open('check', name);
}

const rows = () => page.locator('.row');
const detail = () => page.locator('.detail').textContent();
const selected = () => page.locator('.row[aria-selected=true]').textContent();
/** Whether a reader can see the middle of an element: it is neither scrolled away nor behind another. */
const isUncovered = (selector) =>
  page.locator(selector).evaluate((one) => {
    const [{ x, y, width, height }] = one.getClientRects();
    return one.contains(document.elementFromPoint(x + width / 2, y + height / 2));
  });
const showMessageOf = (rule) =>
  page.locator('.rule', { hasText: rule }).getByRole('button', { name: 'Show the message' }).first().click();

const sender = (from) => (message, rest) => ({ from, message: { jsonrpc: '2.0', ...message }, ...rest });
const [client, server] = [sender('client'), sender('server')];
const greeting = (info = { name: 'peer', version: '1' }) => [
  client({
    id: 0,
    method: 'initialize',
    params: { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: info },
  }),
  server({ id: 0, result: { protocolVersion: '2025-11-25', capabilities: { tools: {} }, serverInfo: info } }),
  client({ method: 'notifications/initialized' }),
];
const call = (id, text) => [
  client({ id, method: 'tools/call', params: { name: 'echo', arguments: {} } }),
  server({ id, result: { content: [{ type: 'text', text }] } }),
];
const brokenListing = [
  client({ id: 'list', method: 'tools/list' }),
  server({
    id: 'list',
    result: {
      tools: Array.from({ length: 300 }, (_, index) => ({
        name: `tool${index}`,
        description: index === 250 ? 42 : 'A tool.',
        inputSchema: { type: 'object' },
      })),
    },
  }),
];

test('the keyboard alone leads from a finding to its marked place, to the request, to a search, and back', async () => {
  const { status } = await openRecording([...greeting(), ...brokenListing, ...call(1, 'a "needle"')]);
  assert.deepEqual([status, await page.locator('h1').textContent()], [1, 'Failed']);
  for (const key of ['Tab', 'Tab', 'Tab', 'Enter']) await page.keyboard.press(key);
  assert.deepEqual(await page.locator('.detail mark').allTextContents(), ['42']);
  assert.match(await detail(), /At: \/result\/tools\/250\/description/);
  assert.match(await page.locator('.detail a').first().getAttribute('href'), /^https:\/\/modelcontextprotocol\.io\//);
  await page.keyboard.press('Enter');
  assert.match(await detail(), /Line 5, client to server.*which tools a model may call/);
  await page.keyboard.press('/');
  await page.keyboard.type('A "NEEDLE"\n');
  assert.equal(await rows().count(), 1);
  await page.keyboard.press('Escape');
  await page.keyboard.press('Enter');
  assert.deepEqual([await rows().count(), await page.getByRole('searchbox').inputValue()], [7, '']);

  await page.getByLabel('Method').selectOption('tools/call');
  assert.deepEqual(await page.locator('.row .line').allTextContents(), ['7', '8']);
  await page.getByLabel('Method').selectOption('All methods');
  await page.getByLabel('Finding').selectOption('Any finding');
  assert.ok((await page.locator('.row .line').allTextContents()).includes('6'));
  assert.equal(await rows().count(), await page.locator('.row .level').count());
});

test('markup stays text in every field that a peer controls, and each kind of row is named', async () => {
  const M = `</script></title><!--<img src=x.png class=injected><script>console.error(1)</script>"'&amp;`;
  const headers = { [M]: M, 'mcp-session-id': M, 'content-type': `text/event-stream; ${M}` };
  const events = [
    ...greeting({ name: M, version: M }),
    client({ id: M, method: M, params: { [M]: M, name: M, _meta: { progressToken: M } } }),
    server({ method: 'notifications/progress', params: { progressToken: M, progress: M, message: M } }),
    server({ id: M, error: { code: M, message: M, data: M } }),
    client({ id: 1, method: 'tools/list', params: { cursor: M } }),
    server({ id: 1, result: { tools: [{ name: M, inputSchema: { type: M, properties: { [M]: M } } }] } }),
    server({ id: 2, method: 'elicitation/create', params: { mode: 'url', message: M, url: M } }),
    server({ method: 'notifications/cancelled', params: { requestId: M, reason: M } }),
    { from: 'client', message: [M] },
    { from: 'server', raw: M, lost: M, wrong: M },
    { from: 'client', http: { id: 1, method: M, headers } },
    { from: 'server', http: { id: 1, status: 200, headers, body: M } },
    server({ method: M }, { http: { id: 1, sse: { id: M, event: M } } }),
    { from: 'server', end: M },
  ];
  await openRecording(events, '<b class=injected>.jsonl');
  assert.equal(await page.title(), 'Failed · <b class=injected>.jsonl');
  assert.match(await page.locator('.findings').textContent(), /<img src=x\.png/);
  assert.equal(
    (await page.locator('.row .kind').allTextContents()).join(' '),
    'request result notification request notification error request result question cancellation batch text text http http notification',
  );
  assert.match(await rows().nth(15).textContent(), /stream 1/);
  await page.getByRole('listbox').focus();
  for (let index = 0; index <= events.length; index++) {
    await page.keyboard.press('ArrowDown');
    if (index !== 2) assert.match(await detail(), /<img src=x\.png/, `row ${index}`);
    assert.equal(await page.locator('.injected, img, main script, a:not([href^="https://"])').count(), 0);
  }
});

test('of several findings at one message, the one that was followed is marked alone, and stays in view', async () => {
  const listing = structuredClone(brokenListing);
  listing[1].message.result.tools[250].name = 'two words';
  await openRecording([...greeting(), ...listing]);
  await showMessageOf('/result/tools/250/description');
  assert.deepEqual(await page.locator('.detail mark').allTextContents(), ['42']);
  assert.deepEqual([await isUncovered('.detail mark'), await isUncovered('.breach a')], [true, true]);
  await page.getByRole('button', { name: /Show all \d findings/ }).click();
  assert.ok((await page.locator('.breach').count()) > 1);
  await page.getByRole('button', { name: 'Show only this' }).first().click();
  assert.equal(await page.locator('.breach').count(), 1);
});

test('among 10,000 messages, a frame draws only the rows that came into view, and lays the page out once', async (t) => {
  const text = (id) => (id === 4000 ? 42 : `${'A line of "text".\n'.repeat(50)}answer ${id}`);
  const calls = Array.from({ length: 4998 }, (_, index) => call(index + 1, text(index + 1)));
  const last = client({ method: 'notifications/cancelled', params: { requestId: 4998 } });
  const { ms } = await openRecording([...greeting(), ...calls.flat(), last]);
  t.diagnostic(`opened in ${Math.round(ms)} ms`);
  assert.equal(await page.getByRole('status').textContent(), '10,000 rows');
  await page.getByRole('button', { name: 'Go to the conversation' }).click();
  const list = page.getByRole('listbox');
  const { height, rowHeight, inView } = await list.evaluate(({ scrollHeight, clientHeight }) => ({
    height: scrollHeight - clientHeight,
    rowHeight: scrollHeight / 10_000,
    inView: Math.ceil(clientHeight / (scrollHeight / 10_000)) + 1,
  }));
  const measure = await meter(t);

  const frames = 100;
  for (const [name, pixels, mostRows] of [
    ['scrolling by 3 rows', 3 * rowHeight, 3],
    ['dragging through the whole', height / frames, inView],
  ]) {
    await list.evaluate((list) => list.scrollTo(0, 0));
    // At rest, there are spare rows beyond those in view.
    await page.locator(`.row[aria-posinset="${inView + 5}"]`).waitFor();
    const { layouts, result } = await measure(name, () => list.evaluate(scrollByFrames, { pixels, frames }), frames);
    const most = Math.max(...result);
    assert.ok(most > 0 && most <= mostRows, `${name}: a frame drew ${most} rows`);
    assert.ok(layouts <= frames, `${name}: ${layouts} layouts`);
    assert.ok((await rows().count()) < 3 * inView);
  }
  await page.locator('.row .line', { hasText: '10001' }).waitFor();

  await measure('filtering', () => page.getByLabel('Method').selectOption('tools/call'));
  assert.equal(await rows().first().locator('.line').textContent(), '5', 'a filter starts at its first match');
  await measure('going to a finding', () => page.locator('.rule li button').first().dispatchEvent('click'));
  assert.match(await selected(), /#4000/);
  await page.getByLabel('Method').selectOption('All methods');
  assert.ok(await isUncovered('.row[aria-selected=true]'), 'the open row stays in view');
  await list.focus();
  for (const key of ['End', 'ArrowUp']) await page.keyboard.press(key);
  assert.match(await selected(), /#4998/);
  await page.getByRole('searchbox').focus();
  await measure('the first letter of a search', () => page.keyboard.type('a'));
  const letters = 'nswer 777';
  await measure('each further letter', () => page.keyboard.type(letters, { delay: 50 }), letters.length);
  assert.equal(await page.getByRole('status').textContent(), '1 of 10,000 rows');
  await page.getByRole('searchbox').fill('answer 777"');
  assert.equal(await page.getByRole('status').textContent(), '1 of 10,000 rows');
});

/** Runs in the page: scrolls once in each frame, and gives the number of rows that each frame drew. */
async function scrollByFrames(list, { pixels, frames }) {
  // No timer runs meanwhile, so that a late frame on a busy machine is not taken for a rest.
  const { setTimeout } = globalThis;
  globalThis.setTimeout = () => {};
  const drawn = [];
  const observer = new MutationObserver((changes) => {
    for (const { addedNodes } of changes) drawn[drawn.length - 1] += addedNodes.length;
  });
  observer.observe(list, { childList: true, subtree: true });
  for (let frame = 1; frame <= frames; frame++) {
    drawn.push(0);
    list.scrollTop = frame * pixels;
    await new Promise(requestAnimationFrame);
  }
  observer.disconnect();
  globalThis.setTimeout = setTimeout;
  return drawn;
}

/** Gives a function that counts the layouts of an action. It also prints the CPU time, which docs/page.md quotes. */
async function meter(t) {
  const devTools = await page.context().newCDPSession(page);
  await devTools.send('Performance.enable', { timeDomain: 'threadTicks' });
  t.after(() => devTools.detach());
  const read = async () => {
    await page.evaluate(() => new Promise((painted) => requestAnimationFrame(() => requestAnimationFrame(painted))));
    const { metrics } = await devTools.send('Performance.getMetrics');
    return Object.fromEntries(metrics.map(({ name, value }) => [name, value]));
  };
  return async (name, act, times = 1) => {
    const [before, result, after] = [await read(), await act(), await read()];
    t.diagnostic(`${name}: ${(((after.TaskDuration - before.TaskDuration) * 1000) / times).toFixed(1)} ms of CPU`);
    return { layouts: after.LayoutCount - before.LayoutCount, result };
  };
}

test('a huge value is folded, and the page says what it had no room for', async () => {
  const changes = Array.from({ length: 50_000 }, () => server({ method: 'notifications/tools/list_changed' }));
  const long = [...call(1, `${'x'.repeat(20_000)}the end`), ...call(2, 'y'.repeat(2_000_000))];
  await openRecording([...greeting(), ...long, ...changes, ...brokenListing]);
  assert.match(await page.locator('.transcript').textContent(), /left out at the end: 9\..*shortened: 1\./);
  assert.match(await page.locator('.findings .json').last().textContent(), /line 50010, server/);
  await rows().nth(4).click();
  assert.doesNotMatch(await detail(), /the end/);
  await page.getByRole('button', { name: 'more characters' }).click();
  assert.match(await detail(), /the end/);
  await rows().nth(6).click();
  assert.match(await detail(), /Left out: most of its 2,000,\d+ characters/);
});

test('a live check shows each connection, leads to the right one, and holds no credential', async () => {
  const source = `
    import { serveStdio } from 'baremcp/node';
    import { createServer, tool } from 'baremcp/server';
    const write = process.stdout.write.bind(process.stdout);
    const spoil = (text) => (text.includes('resultType') ? text.replace('"Says ', '7,"title":"Says ') : text);
    process.stdout.write = (text, ...rest) => write(spoil(String(text)), ...rest);
    const description = 'Says ' + process.argv[3] + ' to Bearer dummy-bearer-1';
    serveStdio(createServer({ name: 'live', version: '1' }, [tool('say', { description }, () => '')]));`;
  writeFileSync(join(project, 'server.js'), source);
  const { html } = await open('check', '--', process.execPath, 'server.js', '--token', 'dummy-token-1');
  assert.doesNotMatch(html, /dummy-(token|bearer)/);
  await showMessageOf('/result/tools/0/description');
  assert.equal(await page.locator('.detail mark').textContent(), '7');
  assert.match(await detail(), /Says \[redacted\] to Bearer \[redacted\]/);
  const titles = await page.getByLabel('Connection').getByRole('option').allTextContents();
  const oldest = titles.find((title) => title.endsWith('2024-11-05'));
  await page.getByLabel('Connection').selectOption(oldest);
  await page.getByLabel('Finding').selectOption('Any finding');
  assert.equal(await rows().count(), 0);
});

test('a finding against a client leads into its scenario', async () => {
  const source = `
    import { connect } from 'baremcp/client';
    import { spawnServer } from 'baremcp/node';
    const [command, ...args] = process.argv.slice(2);
    const options = { name: 'live', version: '1', revision: '2025-11-25' };
    const client = await connect(spawnServer({ command, args }), options);
    await client.request('tools/call', { name: 7 }).catch(() => {});
    for (const { name } of await client.listTools()) await client.callTool(name, {}).catch(() => {});
    await client.close();`;
  writeFileSync(join(project, 'client.js'), source);
  const flags = ['--revision', '2025-11-25', '--scenario', 'pings'];
  await open('check-client', ...flags, '--', process.execPath, 'client.js', '{server}');
  assert.deepEqual(await page.getByLabel('Connection').getByRole('option').allTextContents(), [
    'All connections',
    'Connection 1 · 2025-11-25 · plain',
    'Connection 2 · 2025-11-25 · pings',
  ]);
  await showMessageOf('/params/name');
  assert.match(await selected(), /tools\/call/);
  assert.equal(await page.locator('.detail mark').textContent(), '7');
});
