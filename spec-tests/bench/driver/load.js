// Keeps a fixed number of verified echo calls in flight, bounded in count and time.
import { verifyContract } from './protocol.js';

/** Puts a server under load, and gives its speed and its cost. */
export async function runLoad(client, load) {
  const cpuBefore = client.server.cpuMicros();
  const { calls, seconds } = await keepInFlight(client, load);
  const cpuMicros = client.server.cpuMicros() - cpuBefore;
  client.rest?.();
  return { calls, callsPerSecond: calls / seconds, cpuMicrosPerCall: cpuMicros / calls };
}

/** Makes a new call as each is answered, `window` at a time. */
export async function keepInFlight(client, { window, maxMs, maxCalls = 2_000_000 }) {
  const start = performance.now();
  let calls = 0;
  async function lane() {
    while (calls < maxCalls && performance.now() - start < maxMs) {
      const text = `hello ${calls++}`;
      await client.call('echo', { text }, text);
    }
  }
  await Promise.all(Array.from({ length: window }, lane));
  return { calls, seconds: (performance.now() - start) / 1000 };
}

/** A measure of steady state: one server process, warmed once, then one timed slice per round. */
export function throughputMeasure({ connect, window, ...description }) {
  return {
    ...description,
    metrics: { callsPerSecond: 'higher', cpuMicrosPerCall: 'lower' },
    async *samples(subject, revision, { warmMs, sliceMs }) {
      const client = await connect(subject, revision);
      try {
        await verifyContract(client, subject);
        await runLoad(client, { window, maxMs: warmMs, maxCalls: 100_000 });
        for (;;) yield await runLoad(client, { window, maxMs: sliceMs });
      } finally {
        await client.close();
      }
    },
  };
}
