// `baremcp request`: send a request of any method, such as one of the server's own, and print its result as JSON.
import type { SendOptions } from '../../client/options.ts';
import { ARGS_FLAGS, givenArguments } from '../args-flag.ts';
import { pairsIn, typedArguments } from '../arguments.ts';
import { CLIENT_FLAGS } from '../client-flags.ts';
import type { Command } from '../command.ts';
import { printJson, withProgress } from '../terminal.ts';
import { withClient } from '../with-client.ts';

export const requestCommand: Command = {
  name: 'request',
  usage: 'METHOD [key=value…] TARGET',
  about: 'send any request, and print its result',
  operands: [1, Infinity],
  takesTarget: true,
  flags: { ...ARGS_FLAGS, ...CLIENT_FLAGS },

  async run(invocation) {
    const { operands, signal } = invocation;
    const [method = '', ...words] = operands;
    const typed = typedArguments(pairsIn(words), {});
    const params = { ...(await givenArguments(invocation)), ...typed };
    return withClient(invocation, async (client) => {
      // Over HTTP, a tool's schema says which arguments are repeated in headers. Without it the call is still made.
      const tools = method === 'tools/call' ? await client.listTools({ signal }).catch(() => []) : [];
      const options: SendOptions = { signal, fresh: true, tool: tools.find(({ name }) => name === params.name) };
      const result = await withProgress(method, (onProgress) =>
        client.request(method, params, { ...options, onProgress }),
      );
      printJson(result);
      return result.isError !== true;
    });
  },
};
