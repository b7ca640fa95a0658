// The server of the growth measure, on the public API with every limit at its default.
import { serveStdio } from 'baremcp/node';
import { createServer, tool } from 'baremcp/server';

const taking = (name, type) => ({ input: { type: 'object', properties: { [name]: { type } }, required: [name] } });
let defined = [];
let waiting = [];

const server = createServer({ name: 'growth', version: '1.0.0' }, [
  tool('echo', taking('text', 'string'), ({ text }) => text),
  tool('cpu', {}, () => JSON.stringify(process.cpuUsage())),
  // Each tool has a schema of its own, so that none is compiled once for all.
  tool('define', taking('count', 'integer'), ({ count }) => {
    for (const feature of defined) server.remove(feature);
    defined = Array.from({ length: count }, (_, n) =>
      tool(`tool_${n}`, taking(`text_${n}`, 'string'), (args) => args[`text_${n}`]),
    );
    for (const feature of defined) server.add(feature);
    return 'done';
  }),
  // Answers no call until `count` of them wait, so that they really are in flight together.
  tool(
    'gather',
    taking('count', 'integer'),
    ({ count, text }) =>
      new Promise((resolve) => {
        if (waiting.push(() => resolve(text)) < count) return;
        for (const answer of waiting) answer();
        waiting = [];
      }),
  ),
]);

serveStdio(server);
