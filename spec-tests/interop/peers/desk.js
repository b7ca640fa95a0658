// Our server for the tests over HTTP, on nothing but ECMAScript. The official desk servers beside it have the same tools.
import { createServer, interactive, resource, tool } from '../../../dist/server/index.js';

const TEXT = { type: 'object', properties: { text: { type: 'string' } }, required: ['text'] };

export function desk(options = {}) {
  let waits = 0;
  let cancelled = 0;
  const server = createServer({ name: 'desk', version: '1.0.0', ...options }, [
    tool('echo', { input: TEXT }, ({ text }) => text),
    tool('count', {}, (_, call) => {
      for (const step of [1, 2, 3]) call.progress(step, 3);
      return 'counted';
    }),
    tool(
      'ask',
      {},
      interactive(async (_, call) => `Hello, ${(await call.elicit('who', 'Who?', TEXT)).content.text}`),
    ),
    tool('announce', {}, () => {
      server.changed({ list: 'tools' });
      return 'announced';
    }),
    tool('wait', {}, (_, call) => {
      waits++;
      call.progress(1);
      return new Promise(() => call.onCancel(() => cancelled++));
    }),
    tool('cancelled', {}, () => String(cancelled)),
    resource('desk://waits', { name: 'waits' }, () => String(waits)),
  ]);
  return server;
}
