// Calls per second and CPU per call of a client's own process, once warm, against the floor server over stdio.
import { startWorker } from '../driver/worker.js';
import { installPeers } from '../peers.js';

const WORKER = new URL('../driver/client-worker.js', import.meta.url);

const clientMeasure = ({ window, everyRevision }) => ({
  transport: 'stdio',
  everyRevision,
  takes: (subject) => subject.client,
  metrics: { callsPerSecond: 'higher', cpuMicrosPerCall: 'lower' },
  full: { rounds: 7, warmMs: 3000, sliceMs: 500 },
  quick: { rounds: 5, warmMs: 1500, sliceMs: 300 },
  async *samples(subject, revision, { warmMs, sliceMs }) {
    const [floor] = await installPeers(['floor']);
    const worker = startWorker(WORKER, [subject.client, floor.entry, revision]);
    try {
      await worker.order({ window, maxMs: warmMs, maxCalls: 100_000 });
      for (;;) {
        const cpuBefore = worker.cpuMicros();
        const { calls, seconds } = await worker.order({ window, maxMs: sliceMs });
        yield { callsPerSecond: calls / seconds, cpuMicrosPerCall: (worker.cpuMicros() - cpuBefore) / calls };
      }
    } finally {
      await worker.stop();
    }
  },
});

export const client = clientMeasure({ window: 64, everyRevision: true });
export const clientSequential = clientMeasure({ window: 1 });
