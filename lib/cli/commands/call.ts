// `baremcp call`: call one tool. The tools are listed first, for the types of the arguments and the output's schema.
import { RpcError } from '../../jsonrpc/errors.ts';
import { objectIn, pairsIn, typedArguments } from '../arguments.ts';
import type { Command } from '../command.ts';
import { showContent } from '../content.ts';
import { withClient } from '../target.ts';
import { err, oneLine, out, printJson, warn, withProgress } from '../terminal.ts';

export const call: Command = {
  name: 'call',
  usage: 'TOOL [key=value…] TARGET',
  about: 'call a tool',
  operands: [1, Infinity],
  takesTarget: true,
  flags: { args: { value: 'JSON', about: "a tool's arguments as one object; key=value overrides it" } },

  run(invocation) {
    const { operands, flags, json, signal } = invocation;
    const [name = '', ...words] = operands;
    const pairs = pairsIn(words);
    const given = typeof flags.args === 'string' ? objectIn(flags.args) : {};
    return withClient(invocation, async (client) => {
      const tools = await client.listTools({ signal }).catch((error: unknown) => {
        if (!(error instanceof RpcError)) throw error;
        warn(`the server would not list its tools: ${error.message}`);
        return [];
      });
      const tool = tools.find((one) => one.name === name);
      // A server may serve a tool that it does not list, so the call is still made.
      if (!tool && tools.length > 0) {
        warn(`the server lists no tool "${name}", only ${tools.map((one) => oneLine(one.name)).join(', ')}`);
      }
      const args = { ...given, ...typedArguments(pairs, tool?.inputSchema ?? {}) };
      const result = await withProgress(name, (onProgress) => client.callTool(name, args, { signal, onProgress }));

      const failed = result.isError === true;
      if (failed) warn(`the tool "${name}" failed`);
      if (json) printJson(result);
      else if (result.content.length === 0 && result.structuredContent !== undefined)
        printJson(result.structuredContent);
      else for (const block of result.content) (failed ? err : out).line(showContent(block));
      return !failed;
    });
  },
};
