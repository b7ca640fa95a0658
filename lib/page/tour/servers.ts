// What the example servers need to run in the page. The notes server is the example itself, with a notebook in memory.
// The kettle is written again, with the browser's timers, so that lib/examples/kettle.ts can stay a whole program on
// one screen. A test holds the two kettles to the same tools.
import type { Notebook } from '../../examples/notes-server.ts';
import { interactive } from '../../server/asking/interactive.ts';
import { createServer, type Server } from '../../server/server.ts';
import { tool } from '../../server/tool.ts';

/** A notebook that starts with these notes, and lasts as long as its step. */
export function notebookInMemory(initial: readonly string[]): Notebook {
  const notes = [...initial];
  return {
    list: async () => notes,
    add: async (text) => notes.push(text),
    async delete(index) {
      const [deleted] = notes.splice(index - 1, 1);
      if (deleted === undefined) throw new Error(`There is no note ${index}`);
      return deleted;
    },
  };
}

/** A tool that takes time, and a tool that asks the user. */
export const kettleServer = (): Server =>
  createServer({ name: 'kettle', version: '1.0.0' }, [
    tool(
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
        const { signal } = call;
        for (let degrees = 20; degrees < 100 && !signal.aborted; degrees += 20) {
          call.progress(degrees, 100);
          await new Promise<void>((resolve) => {
            const timer = setTimeout(resolve, seconds * 250);
            signal.addEventListener('abort', () => resolve(clearTimeout(timer)));
          });
        }
        return 'Boiled.';
      },
    ),
    tool(
      'pour',
      { description: 'Pour a cup of the tea that the user chooses.' },
      interactive(async (_, call) => {
        const tea = { type: 'string', enum: ['green', 'black'] } as const;
        const answer = await call.elicit('cup', 'Which tea?', {
          type: 'object',
          properties: { tea },
          required: ['tea'],
        });
        return answer.action === 'accept' ? `Poured ${answer.content.tea} tea.` : 'Poured nothing.';
      }),
    ),
  ]);
