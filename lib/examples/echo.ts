// The smallest useful server, and the one that the benchmarks measure.
// Usage: node echo.js [--http PORT]
import { serveStdio } from 'baremcp/node';
import { createServer, tool } from 'baremcp/server';

const server = createServer({ name: 'echo', version: '1.0.0' }, [
  tool(
    'echo',
    {
      description: 'Answer with the same text.',
      input: { type: 'object', properties: { text: { type: 'string' } }, required: ['text'] },
    },
    ({ text }) => text,
  ),
  tool(
    'add',
    {
      description: 'Add two numbers.',
      input: { type: 'object', properties: { a: { type: 'number' }, b: { type: 'number' } }, required: ['a', 'b'] },
    },
    ({ a, b }) => String(a + b),
  ),
  tool(
    'sleep',
    {
      description: 'Wait, unless cancelled.',
      input: {
        type: 'object',
        properties: { ms: { type: 'integer', minimum: 0, maximum: 2_147_483_647 } },
        required: ['ms'],
      },
    },
    ({ ms }, call) =>
      new Promise<string>((resolve) => {
        const timer = setTimeout(resolve, ms, 'done');
        call.onCancel(() => clearTimeout(timer));
      }),
  ),
]);

const [flag, port] = process.argv.slice(2);
// Loaded only when wanted, so that it adds nothing to a start over stdio.
if (flag === '--http') await (await import('baremcp/node/http')).serveHttp(server, { port: Number(port) });
else serveStdio(server);
