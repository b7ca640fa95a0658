// `baremcp demo --web` in Chromium, from a packed install: served, and saved as a file.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { get } from 'node:http';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { before, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { openPage } from './support/chromium.js';
import { installPacked } from './support/packed.js';
import { run, scratch } from './support/places.js';

const MARKUP = '</script><img src=x onerror=alert(1)><b id=injected>';
const cwd = scratch();
const main = join(cwd, 'node_modules/baremcp/dist/cli/main.js');

before(() => installPacked(cwd));

/** Opens the tour. `assertQuiet` holds if it has logged no error, asked for nothing else, and made no markup. */
async function visit(t, url) {
  const page = await openPage(t);
  page.setDefaultTimeout(20_000);
  const faults = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('console', (message) => message.type() === 'error' && faults.push(message.text()));
  page.on(
    'request',
    (request) => request.url() === url || request.url().startsWith('data:') || faults.push(request.url()),
  );
  await page.goto(url);
  const assertQuiet = async () => {
    assert.deepEqual(faults, []);
    assert.equal(await page.locator('img, #injected').count(), 0);
  };
  const shows = (selector, hasText) => page.locator(`${selector}:visible`, { hasText }).first().waitFor();
  const press = (name) => page.getByRole('button', { name }).first().click();
  return { page, assertQuiet, shows, press };
}

test('the served tour steps, compares, takes messages and answers, and ends on Ctrl-C', async (t) => {
  const child = spawn(process.execPath, [main, 'demo', '--web'], { cwd, stdio: ['ignore', 'pipe', 'ignore'] });
  t.after(() => child.kill());
  const [url] = await once(createInterface(child.stdout), 'line');
  assert.match(url, /^http:\/\/127\.0\.0\.1:\d+\/$/);
  const [refusal] = await once(get(url, { headers: { host: 'rebound.example' } }), 'response');
  assert.equal(refusal.resume().statusCode, 403);
  const { page, assertQuiet, shows, press } = await visit(t, url);

  await shows('.meaning', 'A request has a method and an id');
  await shows('.detail .json', /^{"jsonrpc".*}↵$/);
  await shows('.detail button', 'Go to the result');
  await page.getByRole('button', { name: 'Next' }).focus();
  for (const comment of ['A response has the same id', 'A notification has no id', 'A tool is something']) {
    await page.keyboard.press('Enter');
    await shows('.meaning', comment);
  }
  assert.match(await page.getByRole('link', { name: 'Tools' }).getAttribute('href'), /2025-11-25\/server\/tools$/);
  await press('lib/server/prompt.ts');
  await shows('dialog', 'export function prompt');
  await page.keyboard.press('Escape');

  for (const [start, verdict, answer] of [
    ['An unknown method', 'breaks no rule', '-32601'],
    ['Bad params', 'MUST', '-32602'],
    ['Not JSON', 'MUST', '-32700'],
    ['A good request', 'breaks no rule', 'add_note'],
  ]) {
    await press(start);
    await press('Send');
    await shows('.outcome .json', answer);
    await shows('.outcome', verdict);
  }
  await press('Send');
  await shows('.outcome .json', '"id":104');
  assert.match(await page.getByRole('textbox').inputValue(), /"id": 104,/, 'the editor shows what was sent');
  const request = { jsonrpc: '2.0', id: MARKUP, method: 'tools/call', params: { name: MARKUP } };
  for (const text of [MARKUP, JSON.stringify(request)]) {
    await page.getByRole('textbox').fill(text);
    await page.keyboard.press('Control+Enter');
    await shows('.row', '<img src=x');
    await assertQuiet();
  }
  await shows('.outcome .json', `Unknown tool: ${MARKUP}`);

  await page.getByRole('link', { name: 'Asking the user' }).click();
  await shows('.asking', 'Which tea?');
  await page.getByLabel('Side by side').check();
  await shows('.pane:last-child .row', 'server/discover');
  await shows('.pane:last-child .asking', 'Which tea?');
  assert.equal(await page.locator('.asking').count(), 2);
  await press('Next');
  await shows('.pane:last-child .caption', 'Here the question is the result');
  await shows('.pane:last-child .row', 'Which tea?');
  await press('Next');
  assert.equal(await page.locator('.asking select:focus').count(), 1, 'Next does not pass an open question');
  await page.locator('.asking select').first().selectOption('black');
  await press('Accept');
  await shows('.pane:first-child .detail', 'Poured black tea.');
  assert.equal(await page.locator('.pane:first-child .rows:focus').count(), 1);
  await press('Decline');
  await shows('.pane:last-child .detail', 'Poured nothing.');
  await page.getByLabel('Revision').first().selectOption('2024-11-05');
  await shows('.pane:first-child .row', 'isError');
  await assertQuiet();

  child.kill('SIGINT');
  assert.deepEqual(await once(child, 'exit'), [130, null]);
});

test('in a narrow window, Next and its comment are in view together, and so are Send and its verdict', async (t) => {
  await run(process.execPath, [main, 'demo', '--save', 'narrow.html'], { cwd });
  const { page, assertQuiet, shows, press } = await visit(t, pathToFileURL(join(cwd, 'narrow.html')).href);
  await page.setViewportSize({ width: 380, height: 740 });
  const assertInView = async (selector) => {
    const { x, y, width, height } = await page.locator(selector).first().boundingBox();
    assert.ok(x >= 0 && x + width <= 380 && y >= 0 && y + height <= 740 && width > 20, selector);
  };
  await press('Next');
  await shows('.caption', 'A response has the same id');
  for (const selector of ['.step .primary', '.caption']) await assertInView(selector);
  await press('Bad params');
  await press('Send');
  await shows('.outcome .json', '-32602');
  for (const selector of ['.editor .primary', '.outcome']) await assertInView(selector);
  await assertQuiet();
});

test('the saved tour works from disk, and opens a recording of 10,000 messages', async (t) => {
  await run(process.execPath, [main, 'demo', '--save', 'tour.html', '--revision', '2026-07-28'], { cwd });
  const { page, assertQuiet, shows } = await visit(t, pathToFileURL(join(cwd, 'tour.html')).href);
  await shows('.row', 'server/discover');
  await page.getByRole('link', { name: 'Your own recording' }).click();
  const open = (name, content) => {
    writeFileSync(join(cwd, name), content);
    return page.getByLabel('A recording').setInputFiles(join(cwd, name));
  };

  await open('markup.jsonl', MARKUP);
  await shows('[role=alert]', 'markup.jsonl: line 1: not JSON');
  await open('wide.jsonl', Buffer.from('\ufeff{"transcript":1}', 'utf16le'));
  await shows('[role=alert]', 'save it as UTF-8');

  const events = Array.from({ length: 5000 }, (_, id) => [
    { from: 'client', message: { jsonrpc: '2.0', id, method: MARKUP, params: { name: MARKUP } } },
    { from: 'server', message: { jsonrpc: '2.0', id, error: { code: id ? -32601 : MARKUP, message: MARKUP } } },
  ]).flat();
  await open(
    '<img src=x>.jsonl',
    `\ufeff${[{ transcript: 1, about: MARKUP }, ...events].map((line) => JSON.stringify(line)).join('\r\n')}`,
  );
  await shows('.recording h3', 'Failed: <img src=x>.jsonl, 10,000 events');
  await page.locator('.recording li button').first().click();
  await shows('.recording .detail .breach', 'Read the spec');
  await page.keyboard.press('End');
  await shows('.recording .detail', 'Line 10001');
  await shows('.recording .detail', MARKUP);
  await page.keyboard.press('Escape');
  assert.equal(await page.locator('.recording li button:focus').count(), 1);
  await page.keyboard.press('/');
  await page.keyboard.type('4999');
  await shows('.filters [role=status]', /^2 of/);
  await assertQuiet();
});
