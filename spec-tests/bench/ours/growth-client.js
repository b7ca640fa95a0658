// The client of the growth measure: does a job of a given size, and reports the CPU of both processes.
// Usage: node growth-client.js REVISION
import { fileURLToPath } from 'node:url';
import { connect } from 'baremcp/client';
import { spawnServer } from 'baremcp/node';
import { verifyResult } from '../driver/protocol.js';
import { takeOrders } from '../driver/worker.js';

const server = { command: process.execPath, args: [fileURLToPath(new URL('growth-server.js', import.meta.url))] };
const client = await connect(spawnServer(server), { name: 'benchmark', version: '1.0.0', revision: process.argv[2] });
const call = async (name, args, expected) => verifyResult(await client.callTool(name, args), expected);
const together = (length, work) => Promise.all(Array.from({ length }, (_, n) => work(n)));

const JOBS = {
  /** Defines the tools, lists them, calls each once with 64 calls in flight, and removes them. */
  async tools(count) {
    await call('define', { count }, 'done');
    const listed = (await client.listTools({ fresh: true })).filter(({ name }) => name.startsWith('tool_'));
    if (listed.length !== count) throw new Error(`wrong answer: ${listed.length} of ${count} tools are listed`);
    await together(64, async (lane) => {
      for (let n = lane; n < count; n += 64) await call(`tool_${n}`, { [`text_${n}`]: `hello ${n}` }, `hello ${n}`);
    });
    await call('define', { count: 0 }, 'done');
  },
  calls: (count) => together(count, (n) => call('gather', { count, text: `hello ${n}` }, `hello ${n}`)),
  message(bytes) {
    const text = '0123456789abcdef'.repeat(bytes / 16);
    return call('echo', { text }, text);
  },
};

async function usedSoFar() {
  const theirs = JSON.parse((await client.callTool('cpu')).content[0].text);
  const ours = process.cpuUsage();
  return { user: theirs.user + ours.user, system: theirs.system + ours.system };
}

await takeOrders(async ({ job, size, times }) => {
  const before = await usedSoFar();
  for (let time = 0; time < times; time++) await JOBS[job](size);
  const after = await usedSoFar();
  const [userMs, systemMs] = ['user', 'system'].map((mode) => (after[mode] - before[mode]) / 1000 / times);
  return { cpuMs: userMs + systemMs, userMs };
});
