// A target named by `--config`: the servers of a file behind one host, which lasts as long as the work. Commands import
// this file whatever their target is, so it loads the host and the reader of configs only when they are needed.
import type { Transport } from '../client/transport.ts';
import type { Host } from '../host/host.ts';
import type { ServerEntry } from '../host/options.ts';
import type { ConfigOptions, ResolvedAddress } from '../node/host/config.ts';
import { followTasks } from '../tasks/client.ts';
import { clientOptionsIn, warnIfNoLog } from './client-flags.ts';
import { type Invocation, UsageError, VERSION } from './command.ts';
import { formAnswerer, URL_CAPABILITY } from './form.ts';
import { StderrLog } from './stderr-log.ts';
import { ARROWS, err, oneLine, warn } from './terminal.ts';

interface Choices {
  /** Only the servers that pass are started, if any does. */
  prefer?: (server: string) => boolean;
  /** The work itself tells of the servers that have failed. */
  quiet?: boolean;
}

/** Starts the servers, does the work, and ends them, however the work ends. */
export async function withHost<T>(
  invocation: Invocation,
  work: (host: Host) => T | Promise<T>,
  { prefer = () => true, quiet }: Choices = {},
): Promise<T> {
  const { revision, timeoutMs, signal, trace } = invocation;
  const { startHost } = await import('../host/host.ts');
  const all = await entriesOf(invocation, { onStderr: (text, server) => logs.get(server)?.write(text) });
  const preferred = all.filter(([name]) => prefer(name));
  const entries = preferred.length > 0 ? preferred : all;
  const finished = new AbortController();
  const logs = new Map(entries.map(([name]) => [name, new StderrLog(trace, name)]));
  const forms = new Map(entries.map(([name]) => [name, formAnswerer(() => name, finished.signal)]));
  const early: [Error, string][] = [];
  let host: Host | undefined;
  try {
    host = await startHost(Object.fromEntries(entries), {
      name: 'baremcp',
      version: VERSION,
      revision,
      timeoutMs,
      signal,
      startMs: timeoutMs && Infinity,
      maxRestarts: 0,
      ...clientOptionsIn(invocation),
      tasks: followTasks,
      // The user typed the call.
      approve: () => true,
      elicit: (request, asking) => forms.get(asking.server)?.(request, asking) ?? { action: 'decline' },
      awaitUrl: (request, asking) => forms.get(asking.server)?.awaitUrl(request, asking) ?? false,
      capabilities: URL_CAPABILITY,
      onError: (error, server) => (host ? reportServerError(error, server) : early.push([error, server])),
      onWire(from, text, server) {
        if (trace) err.line(err.paint('dim', `${oneLine(server)} ${ARROWS[from]} ${oneLine(text)}`));
      },
    });
    for (const log of logs.values()) log.flush();
    const told = new Set(quiet ? host.servers.map(({ error }) => error) : []);
    for (const [error, server] of early) if (!told.has(error)) reportServerError(error, server);
    for (const { name, state } of host.servers) if (state === 'ready') warnIfNoLog(invocation, host.client(name), name);
    return await work(host);
  } finally {
    finished.abort();
    await host?.close();
    for (const log of logs.values()) log.flush();
  }
}

/** For work that needs one server: the one that is named, or the only one that is enabled. */
export async function configuredTransport(
  invocation: Invocation,
  onStderr: (text: string) => void,
): Promise<Transport> {
  return onlyOne(await entriesOf(invocation, { onStderr })).transport();
}

/** Calls `reach` with the address of the one server that the command line picks from its config. */
export async function configuredAddress<T>(
  invocation: Invocation,
  reach: (address: ResolvedAddress) => T | Promise<T>,
): Promise<T> {
  const { readServers } = await import('../node/host/config.ts');
  const read = async (file: string) =>
    Object.fromEntries(
      (await readServers(file, consentIn(invocation), reach)).map(([name, policy, get]) => [name, { ...policy, get }]),
    );
  return onlyOne(await chosenServers(invocation, read)).get();
}

function onlyOne<T extends { disabled?: boolean }>(all: [string, T][]): T {
  const entries = all.filter(([, { disabled }]) => !disabled);
  const [first, second] = entries;
  if (!first) throw new Error('the config has no server that is enabled');
  if (second) throw new UsageError(`add --server NAME; choose from ${serverNames(entries)}`);
  return first[1];
}

/** The servers of the config that the command line picks, by name. */
export async function entriesOf(invocation: Invocation, options: ConfigOptions): Promise<[string, ServerEntry][]> {
  const { readConfig } = await import('../node/host/config.ts');
  return chosenServers(invocation, (file) => readConfig(file, { ...options, ...consentIn(invocation) }));
}

const consentIn = ({ flags }: Invocation): ConfigOptions => ({
  unsandboxed: flags.unsandboxed as string[] | undefined,
});

async function chosenServers<T extends { disabled?: boolean }>(
  { flags, commandLine }: Invocation,
  read: (file: string) => Promise<Record<string, T>>,
): Promise<[string, T][]> {
  const { config: [file = '', ...files] = [], server: [name, ...names] = [] } = flags as Record<string, string[]>;
  if (flags.url || commandLine) throw new UsageError('give only one of --config, --url and -- COMMAND [ARGS…]');
  if (flags.header) throw new UsageError('--header needs --url; in a config, use "headers"');
  if (!file || files.length + names.length > 0)
    throw new UsageError('give one --config FILE, and at most one --server');
  const entries = Object.entries(await read(file));
  if (name === undefined) return entries;
  const named = entries.find(([one]) => one === name);
  if (!named) throw new UsageError(`${file} has no server "${name}"; it has ${serverNames(entries) || 'none'}`);
  if (named[1].disabled) throw new Error(`${file}: server "${name}" is disabled`);
  return [named];
}

const serverNames = (entries: [string, unknown][]): string => entries.map(([name]) => oneLine(name)).join(', ');

/** Warns of a fault, naming its server once. */
export function reportServerError({ message }: Error, server: string): void {
  const label = `server "${server}"`;
  warn(message.includes(label) ? message : `${label}: ${message}`);
}
