// The recorded conversations and an interactive handler, against both halves, in engines other than Node.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { getQuickJS, Scope } from 'quickjs-emscripten';
import { checkReport, conversations } from '../support/engine-report.js';
import { openPage, serveSite } from './support/chromium.js';
import { inRoot, run, scratch } from './support/places.js';
import { bun, deno } from './support/runtimes.js';

const GUEST = inRoot('spec-tests/support/engine-guest.js');

/** The guest as one script that defines `guest`. Nothing is added to it, and no syntax is lowered. */
const { outputFiles } = await build({
  entryPoints: [GUEST],
  bundle: true,
  platform: 'neutral',
  format: 'iife',
  globalName: 'guest',
  write: false,
});
const script = outputFiles[0].text;
const call = `report(${JSON.stringify(conversations)})`;

test('QuickJS, with no polyfill', async (t) => {
  const engine = await getQuickJS();
  const report = Scope.withScope((scope) => {
    const context = scope.manage(engine.newContext());
    const promise = scope.manage(context.unwrapResult(context.evalCode(`${script}; guest.${call}`)));
    context.unwrapResult(context.runtime.executePendingJobs());
    return JSON.parse(context.getString(scope.manage(context.unwrapResult(context.getPromiseState(promise)))));
  });
  assert.deepEqual(report.hostGlobals, []);
  await checkReport(t, report);
});

for (const [name, runtime] of Object.entries({ Bun: bun, Deno: deno })) {
  test(`${name}, which loads the built modules itself`, async (t) => {
    const main = join(scratch(), 'main.mjs');
    const url = JSON.stringify(pathToFileURL(GUEST));
    writeFileSync(main, `import { report } from ${url};\nconsole.log(await ${call});`);
    const [program, args, options] = runtime(main);
    const report = JSON.parse(await run(program, args, { ...options, maxBuffer: Infinity }));
    assert.ok(report.hostGlobals.includes(name));
    await checkReport(t, report);
  });
}

test('a Web Worker in Chromium, under a policy that forbids eval', { timeout: 300_000 }, async (t) => {
  const page = await openPage(t);
  const scripts = { '/worker.js': `${script}; guest.${call}.then(postMessage, reportError);` };

  /** A worker is under the policy that came with its own script. */
  async function reportUnder(policy) {
    await page.goto(await serveSite(t, scripts, { 'content-security-policy': `default-src 'none'; ${policy}` }));
    const start = () =>
      new Promise((resolve, reject) => {
        const worker = new Worker('/worker.js');
        worker.addEventListener('message', ({ data }) => resolve(data));
        worker.addEventListener('error', ({ message }) => reject(new Error(message ?? 'the worker did not load')));
      });
    return JSON.parse(await page.evaluate(start));
  }

  const report = await reportUnder("script-src 'self'");
  assert.ok(report.hostGlobals.includes('WorkerGlobalScope'));
  await checkReport(t, report);
  await t.test('it is the policy that stops the worker from evaluating a string', async () => {
    const { evaluation } = await reportUnder("script-src 'self' 'unsafe-eval'");
    assert.deepEqual([report.evaluation, evaluation], ['EvalError', 'allowed']);
  });
});
