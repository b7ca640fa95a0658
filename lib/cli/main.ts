#!/usr/bin/env node
// The command `baremcp`: the table of commands, and the life of one run, from its arguments to its exit status.
import { constants } from 'node:os';
import { messageOf, RpcError } from '../jsonrpc/errors.ts';
import { type Command, UsageError, VERSION } from './command.ts';
import { help } from './help.ts';
import { err, oneLine, out, printJson, warn } from './terminal.ts';
import { invocationOf, parseCommandLine } from './usage.ts';

/** How to load each command, in the order of the help. */
const COMMANDS: Record<string, () => Promise<Command>> = {
  demo: async () => (await import('./commands/demo.ts')).demoCommand,
  list: async () => (await import('./commands/list.ts')).listCommand,
  call: async () => (await import('./commands/call.ts')).callCommand,
  read: async () => (await import('./commands/read.ts')).readCommand,
  prompt: async () => (await import('./commands/prompt.ts')).promptCommand,
  complete: async () => (await import('./commands/complete.ts')).completeCommand,
  request: async () => (await import('./commands/request.ts')).requestCommand,
  check: async () => (await import('./commands/check.ts')).checkCommand,
  'check-client': async () => (await import('./commands/check-client.ts')).checkClientCommand,
  rules: async () => (await import('./commands/rules.ts')).rulesCommand,
  diff: async () => (await import('./commands/diff.ts')).diffCommand,
  serve: async () => (await import('./commands/serve.ts')).serveCommand,
  record: async () => (await import('./commands/record.ts')).recordCommand,
  replay: async () => (await import('./commands/replay.ts')).replayCommand,
  login: async () => (await import('./commands/login.ts')).loginCommand,
  logout: async () => (await import('./commands/login.ts')).logoutCommand,
};

const argv = process.argv.slice(2);
// Before signals are caught, so that no command starts with its signal aborted.
const commands = await loadCommands();

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

// A server leads its own process group, which Ctrl-C does not reach. So a signal only aborts the command, and the
// command stops its server on the way out.
const interruption = new AbortController();
const interrupt = (signal: (typeof SIGNALS)[number]) => {
  process.exitCode = 128 + constants.signals[signal];
  interruption.abort(new Error(`interrupted by ${signal}`));
};
for (const signal of SIGNALS) process.on(signal, interrupt);

// A reader that has had enough, such as `head`, is no failure. A full disk is.
process.stderr.on('error', () => {});
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code === 'EPIPE' || process.exitCode) return;
  warn(`cannot write the result: ${error.message}`);
  process.exitCode = 1;
});

const status = await main(interruption.signal);
for (const signal of SIGNALS) process.off(signal, interrupt);
// Never `process.exit`, which would drop what a pipe has not yet taken.
process.exitCode ??= status;

/**
 * Loading takes most of a short run, so a line that starts with a command gets only that one. Any other needs them all:
 * for the help, or to tell a command's name from the value of a flag before it.
 */
async function loadCommands(): Promise<Command[]> {
  const [first = ''] = argv;
  if (first === '--version' && argv.length === 1) return [];
  const named = Object.hasOwn(COMMANDS, first) && COMMANDS[first];
  return Promise.all((named ? [named] : Object.values(COMMANDS)).map((load) => load()));
}

async function main(signal: AbortSignal): Promise<number> {
  let json = false;
  try {
    const line = parseCommandLine(argv, commands);
    json = line.flags.json === true;
    if (line.flags.help) out.line(help(commands, line.command));
    else if (line.flags.version) out.line(VERSION);
    else if (line.command) return (await line.command.run(invocationOf(line, line.command, signal))) ? 0 : 1;
    else {
      err.line(help(commands));
      return 2;
    }
    return 0;
  } catch (error) {
    reportFailure(error, json);
    return error instanceof UsageError ? 2 : 1;
  }
}

function reportFailure(error: unknown, json: boolean): void {
  const message = messageOf(error);
  const command = commands.find(({ name }) => name === argv[0]);
  const { code, data } = error instanceof RpcError ? error : { code: undefined, data: undefined };
  warn(code === undefined ? message : `the server answered with error ${code}: ${message}`);
  if (data !== undefined) err.line(`  ${oneLine(JSON.stringify(data))}`);
  if (error instanceof UsageError) err.line(`Try "baremcp ${command ? `${command.name} ` : ''}--help".`);
  else if (json) printJson({ error: { code, message, data } });
}
