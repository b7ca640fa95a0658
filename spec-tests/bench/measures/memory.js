// Peak RSS of a fresh server after 100,000 pipelined calls.
import { runLoad } from '../driver/load.js';
import { connectStdio } from '../driver/stdio-client.js';

const CALLS = 100_000;

export const memory = {
  transport: 'stdio',
  metrics: { peakRssMiB: 'lower' },
  full: { rounds: 3 },
  quick: { rounds: 1 },
  async *samples(subject, revision) {
    for (;;) {
      const client = await connectStdio(subject, revision);
      const { calls } = await runLoad(client, { window: 64, maxCalls: CALLS, maxMs: 60_000 });
      if (calls < CALLS) throw new Error(`only ${calls} of ${CALLS} calls in a minute`);
      const peakRssMiB = client.server.memoryMiB('VmHWM');
      await client.close();
      yield { peakRssMiB };
    }
  },
};
