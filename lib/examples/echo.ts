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

const [flag, port = '', extra] = process.argv.slice(2);
if (flag === undefined) serveStdio(server);
else if (flag === '--http' && /^\d+$/.test(port) && Number(port) < 65_536 && extra === undefined) {
  // Loaded only when wanted, so that it adds nothing to a start over stdio.
  const { serveHttp } = await import('baremcp/node/http');
  await serveHttp(server, { port: Number(port) }).then(
    ({ url }) => console.error(`Serving echo at ${url}`),
    (error: Error) => quit(1, `Cannot serve echo: ${error.message}`),
  );
} else quit(flag === '--help' ? 0 : 2, 'Usage: node echo.js [--http PORT], where PORT is from 0 to 65535');

function quit(status: number, message: string): void {
  console[status ? 'error' : 'log'](message);
  process.exitCode = status;
}
