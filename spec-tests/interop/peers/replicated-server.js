// The `server.js` that the recipe in docs/replicas.md imports. Every answer names the replica that gave it.
import { appendFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { createServer, interactive, resource, tool } from 'baremcp/server';

const { NAME, RUNS } = process.env;
const input = { type: 'object' };

const ask = interactive(async (_, call) => {
  const asker = await call.once('asker', () => NAME);
  const { action } = await call.elicit('confirm', `${asker} asks`);
  return `${asker} asked, ${NAME} got ${action}`;
});

/** The run is on disk before the wait, so it is counted even if the process is killed. */
async function work({ id, ms }, call) {
  appendFileSync(RUNS, `${id}\n`);
  call.progress(1);
  await sleep(ms);
  return NAME;
}

function touch({ change }) {
  server.changed(change);
  return NAME;
}

export const server = createServer({ name: 'notes', version: '1.0.0' }, [
  tool('who', { input }, () => NAME),
  tool('ask', {}, ask),
  tool('work', { input }, work),
  tool('touch', { input }, touch),
  resource('notes://all', { name: 'notes' }, () => NAME),
]);
