// Tools that run as tasks: slow ones, failing ones, and ones that ask while they run or before they begin.
import { setTimeout as sleep } from 'node:timers/promises';
import { type Feature, interactive, RpcError, tool } from 'baremcp/server';
import { asTask, tasks } from 'baremcp/tasks';

const NAME = { type: 'object', properties: { name: { type: 'string' } }, required: ['name'] } as const;

/** The features for the scenarios on the tasks extension. */
export const taskTools: Feature[] = [
  tasks(),
  tool('greet', { description: 'Greet at once, with no task.', input: NAME }, ({ name }) => `Hello, ${name}!`),
  tool(
    'slow_compute',
    {
      description: 'Wait for some seconds.',
      input: {
        type: 'object',
        properties: { seconds: { type: 'number', minimum: 0, maximum: 3600 }, label: { type: 'string' } },
      },
    },
    asTask(async ({ seconds = 0, label = 'the work' }, { signal }) => {
      await sleep(seconds * 1000, undefined, { signal });
      return `Finished ${label}.`;
    }),
  ),
  tool(
    'failing_job',
    { description: 'Run only as a task, and report an error of the tool.' },
    asTask(() => ({ content: [{ type: 'text', text: 'The job failed.' }], isError: true }), { required: true }),
  ),
  tool(
    'protocol_error_job',
    { description: 'End in a JSON-RPC error.' },
    asTask(() => {
      throw new RpcError(-32603, 'The job broke down');
    }),
  ),
  tool(
    'confirm_delete',
    {
      description: 'Ask for a confirmation while running. Nothing is deleted.',
      input: { type: 'object', properties: { filename: { type: 'string' } } },
    },
    asTask(
      interactive(async ({ filename = 'the file' }, call) => {
        const { action } = await call.elicit('confirm', `Delete ${filename}?`);
        return `${action === 'accept' ? 'Would delete' : 'Would keep'} ${filename}.`;
      }),
    ),
  ),
  tool(
    'multi_input',
    { description: 'Ask two things at once while running.' },
    asTask(
      interactive(async (_, call) => {
        const answers = await Promise.all(['first', 'second'].map((key) => call.elicit(key, `The ${key} name?`, NAME)));
        return answers.map(({ action, content }) => content?.name ?? action);
      }),
    ),
  ),
  tool(
    'test_tool_with_task',
    { description: 'Ask for a name, and only then become a task.' },
    interactive(async (args, call) => {
      const { content } = await call.elicit('user_name', 'What is your name?', NAME);
      return asTask(() => `Hello, ${content?.name ?? 'stranger'}!`, { required: true })(args, call);
    }),
  ),
];
