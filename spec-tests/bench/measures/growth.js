// CPU of our client and our server together for ten times the usual size, over that for the usual size.
// The usual size is run ten times and averaged, so that both sides do equal work and each pays for its own garbage.
import { startWorker } from '../driver/worker.js';

const WORKER = new URL('../ours/growth-client.js', import.meta.url);
const USUAL = { tools: 1000, calls: 1000, message: 3_000_000 };
const PARTS = ['UsualCpuMs', 'TenfoldCpuMs', 'Growth', 'UserGrowth'];

export const growth = {
  transport: 'stdio',
  everyRevision: true,
  takes: (subject) => subject.name === 'ours',
  metrics: Object.fromEntries(Object.keys(USUAL).flatMap((job) => PARTS.map((part) => [job + part, 'lower']))),
  full: { rounds: 5 },
  quick: { rounds: 1 },
  async *samples(_subject, revision) {
    // A pair of processes for each job, so that none collects the garbage of another.
    const workers = Object.keys(USUAL).map((job) => [job, startWorker(WORKER, [revision])]);
    try {
      // Compiling would otherwise count against the usual size, and hide growth that is worse than linear.
      await round(workers);
      for (;;) yield await round(workers);
    } finally {
      for (const [, worker] of workers) await worker.stop();
    }
  },
};

async function round(workers) {
  const sample = {};
  for (const [job, worker] of workers) {
    const usual = await worker.order({ job, size: USUAL[job], times: 10 });
    const tenfold = await worker.order({ job, size: USUAL[job] * 10, times: 1 });
    sample[`${job}UsualCpuMs`] = usual.cpuMs;
    sample[`${job}TenfoldCpuMs`] = tenfold.cpuMs;
    sample[`${job}Growth`] = tenfold.cpuMs / usual.cpuMs;
    sample[`${job}UserGrowth`] = tenfold.userMs / usual.userMs;
  }
  return sample;
}
