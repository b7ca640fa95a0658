// Round trip of one 1 MB and one 8 MB echo. Linear handling gives a growth near 8.
import { connectHttp } from '../driver/http-client.js';
import { Refusal } from '../driver/protocol.js';
import { connectStdio } from '../driver/stdio-client.js';

const megabytes = (count) => '0123456789abcdef'.repeat((count * 1_000_000) / 16);

async function timeEcho(client, text) {
  const cpuBefore = client.server.cpuMicros();
  const start = performance.now();
  await client.call('echo', { text }, text);
  return { ms: performance.now() - start, cpuMs: (client.server.cpuMicros() - cpuBefore) / 1000 };
}

const largeMeasure = (transport, connect) => ({
  transport,
  metrics: { echo1MbMs: 'lower', echo8MbMs: 'lower', echo8MbCpuMs: 'lower', growth: 'lower' },
  full: { rounds: 9 },
  quick: { rounds: 3 },
  async *samples(subject, revision) {
    for (;;) {
      const client = await connect(subject, revision);
      const sample = {};
      try {
        await timeEcho(client, 'first call, not counted');
        sample.echo1MbMs = (await timeEcho(client, megabytes(1))).ms;
        const { ms, cpuMs } = await timeEcho(client, megabytes(8));
        Object.assign(sample, { echo8MbMs: ms, echo8MbCpuMs: cpuMs, growth: ms / sample.echo1MbMs });
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        sample.note = `refused: ${error.message}`;
      }
      await client.close();
      yield sample;
    }
  },
});

export const large = largeMeasure('stdio', connectStdio);
export const largeHttp = largeMeasure('http', connectHttp);
