// Calls per second and CPU per call of a client's own process, once warm, against the floor server.
import { startHttpServer } from '../driver/http-client.js';
import { startWorker } from '../driver/worker.js';
import { installPeers } from '../peers.js';

const WORKER = new URL('../driver/client-worker.js', import.meta.url);

const clientMeasure = ({ window, ...description }) => ({
  transport: 'stdio',
  // The floor's client speaks only HTTP.
  takes: (subject) => subject.client && (subject.name !== 'floor' || description.transport === 'http'),
  metrics: { callsPerSecond: 'higher', cpuMicrosPerCall: 'lower' },
  full: { rounds: 7, warmMs: 3000, sliceMs: 500 },
  quick: { rounds: 5, warmMs: 1500, sliceMs: 300 },
  ...description,
  async *samples(subject, revision, { warmMs, sliceMs }) {
    const [floor] = await installPeers(['floor']);
    const http = description.transport === 'http' ? await startHttpServer(floor) : undefined;
    const server = http ? `http://127.0.0.1:${http.port}/mcp` : floor.entry;
    const worker = startWorker(WORKER, [subject.client, server, revision]);
    try {
      await worker.order({ window, maxMs: warmMs, maxCalls: 100_000 });
      for (;;) {
        const cpuBefore = worker.cpuMicros();
        const { calls, seconds } = await worker.order({ window, maxMs: sliceMs });
        yield { callsPerSecond: calls / seconds, cpuMicrosPerCall: (worker.cpuMicros() - cpuBefore) / calls };
      }
    } finally {
      await worker.stop();
      await http?.server.stop();
    }
  },
});

export const client = clientMeasure({ window: 64, everyRevision: true });
export const clientSequential = clientMeasure({ window: 1 });
export const clientHttp = clientMeasure({
  transport: 'http',
  window: 16,
  everyRevision: true,
  full: { rounds: 15, warmMs: 6000, sliceMs: 400 },
});
