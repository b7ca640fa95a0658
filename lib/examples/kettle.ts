// A tool that takes time and a tool that asks the user: the server of the last two steps of docs/tour.md.
// Usage: node kettle.js
import { setTimeout as sleep } from 'node:timers/promises';
import { serveStdio } from 'baremcp/node';
import { createServer, interactive, tool } from 'baremcp/server';

const boil = tool(
  'boil',
  {
    description: 'Boil water, and report its temperature on the way.',
    input: {
      type: 'object',
      properties: { seconds: { type: 'number', minimum: 0, maximum: 3600 } },
      required: ['seconds'],
    },
  },
  async ({ seconds }, call) => {
    for (const degrees of [20, 40, 60, 80]) {
      call.progress(degrees, 100);
      await sleep(seconds * 250, undefined, { signal: call.signal });
    }
    return 'Boiled.';
  },
);

const pour = tool(
  'pour',
  { description: 'Pour a cup of the tea that the user chooses.' },
  interactive(async (_, call) => {
    const answer = await call.elicit('cup', 'Which tea?', {
      type: 'object',
      properties: { tea: { type: 'string', enum: ['green', 'black'] } },
      required: ['tea'],
    });
    return answer.action === 'accept' ? `Poured ${answer.content.tea} tea.` : 'Poured nothing.';
  }),
);

serveStdio(createServer({ name: 'kettle', version: '1.0.0' }, [boil, pour]));
