// `baremcp call`: call one tool. The tools are listed first, for the types of the arguments and the output's schema.
import type { Host } from '../../host/host.ts';
import { RpcError } from '../../jsonrpc/errors.ts';
import type { JsonObject } from '../../jsonrpc/messages.ts';
import { ARGS_FLAGS, givenArguments } from '../args-flag.ts';
import { pairsIn, typedArguments } from '../arguments.ts';
import { CLIENT_FLAGS } from '../client-flags.ts';
import type { Command } from '../command.ts';
import { showContent } from '../content.ts';
import { err, oneLine, out, printJson, warn, withProgress } from '../terminal.ts';
import { withHostTool } from '../tool-name.ts';
import { warnOfUndeclared } from '../undeclared.ts';
import { withClient } from '../with-client.ts';

export const callCommand: Command = {
  name: 'call',
  usage: 'TOOL [key=value…] TARGET',
  about: 'call a tool',
  operands: [1, Infinity],
  takesTarget: true,
  flags: { ...ARGS_FLAGS, ...CLIENT_FLAGS },

  async run(invocation) {
    const { operands, flags, json, signal } = invocation;
    const [name = '', ...words] = operands;
    const pairs = pairsIn(words);
    const given = await givenArguments(invocation);

    async function send(callee: Pick<Host, 'callTool'>, called: string, schema?: JsonObject): Promise<boolean> {
      const args = { ...given, ...typedArguments(pairs, schema ?? {}) };
      if (schema) warnOfUndeclared(Object.keys(args), schema);
      const result = await withProgress(name, (onProgress) => callee.callTool(called, args, { signal, onProgress }));

      const failed = result.isError === true;
      if (failed) warn(`the tool "${name}" failed`);
      if (json) printJson(result);
      else if (result.content.length === 0 && result.structuredContent !== undefined)
        printJson(result.structuredContent);
      else for (const block of result.content) (failed ? err : out).line(showContent(block));
      return !failed;
    }

    if (flags.config) return withHostTool(invocation, name, (tool, host) => send(host, tool.name, tool.inputSchema));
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
      return send(client, name, tool?.inputSchema);
    });
  },
};
