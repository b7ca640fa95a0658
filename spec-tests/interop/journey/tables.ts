// The server: a plain tool, one with a Zod schema and a question, and a task.
import { createServer, interactive, tool } from 'baremcp/server';
import { asTask, tasks } from 'baremcp/tasks';
import { z } from 'zod';

export const server = createServer({ name: 'tables', version: '1.0.0' }, [
  tool('menu', { description: 'Show the menu.', annotations: { readOnlyHint: true } }, () => 'Soup'),
  tool(
    'book',
    { description: 'Book a table.', input: z.object({ hour: z.number().int().min(17).max(22).default(19) }) },
    interactive(async ({ hour }, call) => {
      const { content } = await call.elicit('guests', 'How many guests?', z.object({ count: z.number().int().min(1) }));
      return content ? `Booked for ${content.count.toFixed()} at ${hour.toFixed()}` : 'Not booked';
    }),
  ),
  tasks(),
  tool(
    'brew',
    { description: 'Brew a pot of tea.' },
    asTask(() => 'The tea is ready.', { required: true }),
  ),
]);
