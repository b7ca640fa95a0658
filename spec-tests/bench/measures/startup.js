// Time from spawn to the first tools/call result, handshake included, and RSS at that moment.
import { connectStdio } from '../driver/stdio-client.js';

export const startup = {
  transport: 'stdio',
  metrics: { firstResultMs: 'lower', rssMiB: 'lower' },
  full: { rounds: 21 },
  quick: { rounds: 9 },
  async *samples(subject, revision) {
    for (;;) {
      const start = performance.now();
      const client = await connectStdio(subject, revision);
      await client.call('echo', { text: 'hello' }, 'hello');
      const sample = { firstResultMs: performance.now() - start, rssMiB: client.server.memoryMiB('VmRSS') };
      await client.close();
      yield sample;
    }
  },
};
