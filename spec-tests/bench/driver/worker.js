// A process that works when told to and is idle otherwise, so that subjects can take turns.
// An order is a line of JSON on its stdin, and the report is a line on its stdout.
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { startServer } from './server-process.js';

const SILENCE_MS = 120_000;

/** The driver's side. `program` is the URL of a module that calls `takeOrders`. */
export function startWorker(program, args) {
  const worker = startServer({
    command: process.execPath,
    args: [fileURLToPath(program), ...args],
  });
  const reports = createInterface({ input: worker.child.stdout })[Symbol.asyncIterator]();
  async function order(job) {
    const watchdog = setTimeout(() => worker.stop(), SILENCE_MS);
    worker.child.stdin.write(`${JSON.stringify(job)}\n`);
    const { done, value } = await reports.next();
    clearTimeout(watchdog);
    if (done) throw new Error(`no report on ${JSON.stringify(job)}: ${await worker.exited}`);
    return JSON.parse(value);
  }
  return { ...worker, order };
}

/** The worker's side. A failure ends the process, with its message last on stderr, where the driver looks. */
export async function takeOrders(work) {
  try {
    for await (const line of createInterface({ input: process.stdin })) {
      console.log(JSON.stringify(await work(JSON.parse(line))));
    }
    process.exit(0);
  } catch (error) {
    console.error(error.message);
    process.exit(1);
  }
}
