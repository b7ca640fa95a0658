// The server that a command talks to, and the three ways to name one. A run uses one way, and loads only its code.
import type { Target } from '../check/wire.ts';
import type { Transport } from '../client/transport.ts';
import type { ResolvedAddress } from '../node/host/config.ts';
import type { SpawnOptions } from '../node/spawn.ts';
import { type Flags, type Invocation, UsageError } from './command.ts';
import { headersIn } from './url.ts';

/** The flags that name a server. Every command with a target takes them, and `transportFor` reads them. */
export const TARGET_FLAGS: Flags = {
  url: { value: 'URL', multiple: true, about: 'talk to the server at this URL, over HTTP' },
  header: { value: "'K: V'", multiple: true, about: 'with --url, send this header; may be repeated' },
  config: { value: 'FILE', multiple: true, about: 'talk to the servers in this mcpServers or servers file' },
  server: { value: 'NAME', multiple: true, about: 'with --config, only this server' },
  unsandboxed: { value: 'NAME', multiple: true, about: 'with --config, start this server without its sandbox' },
};

/** The help's rows for the forms that are not flags. */
export const TARGET_FORMS = [['-- COMMAND [ARGS…]', 'start this server and talk to it over stdio; comes last']];

/** The way to the server that the command line names. Nothing starts until it is opened. */
export async function transportFor(
  invocation: Invocation,
  onStderr: (text: string) => void,
  spawn?: (options: SpawnOptions) => Transport,
): Promise<Transport> {
  if (invocation.flags.config) return (await import('./config.ts')).configuredTransport(invocation, onStderr);
  const named = namedBy(invocation);
  if ('url' in named) return (await import('./url-transport.ts')).loggedInTransport(named.url, named.headers);
  spawn ??= (await import('../node/spawn.ts')).spawnServer;
  return spawn({ ...named, onStderr, graceMs: 1000 });
}

/** The same server, for commands that send raw text. `onStderr` is not used with a config, which may hold secrets. */
export async function targetFor(invocation: Invocation, onStderr?: (text: string) => void): Promise<Target> {
  if (invocation.flags.config) return (await import('./config.ts')).configuredAddress(invocation, targetAt);
  const named = namedBy(invocation);
  if (!('url' in named)) return (await import('../node/check/stdio-wire.ts')).stdioTarget({ ...named, onStderr });
  const { loggedInTarget, urlTransport } = await import('./url-transport.ts');
  // Called only so that it throws for a bad URL or header.
  urlTransport(named.url, named.headers);
  return loggedInTarget({ url: named.url.trim(), headers: Object.entries(headersIn(named.headers)) });
}

async function targetAt(address: ResolvedAddress): Promise<Target> {
  if (address.type !== 'stdio') return (await import('./url-transport.ts')).loggedInTarget(address);
  const { stdioTarget } = await import('../node/check/stdio-wire.ts');
  const { redactorFor } = await import('../node/host/spawn-redacted.ts');
  const redactor = redactorFor(address.spawn, address.variables);
  return stdioTarget({ ...address.spawn, hide: (text) => redactor.redact(text) });
}

function namedBy({ flags, commandLine }: Invocation): SpawnOptions | { url: string; headers: string[] } {
  if (flags.server) throw new UsageError('--server needs --config');
  if (flags.unsandboxed) throw new UsageError('--unsandboxed needs --config');
  const { url: urls = [], header: headers = [] } = flags as Record<string, string[] | undefined>;
  const [url] = urls;
  if (urls.length + (commandLine ? 1 : 0) > 1) {
    throw new UsageError('more than one server was named; give one --url, or -- COMMAND [ARGS…]');
  }
  if (url !== undefined) return { url, headers };
  if (headers.length > 0) throw new UsageError('--header needs --url');
  const [command, ...args] = commandLine ?? [];
  if (!command)
    throw new UsageError(
      'no server was named; give --url URL or --config FILE, or end the line with -- COMMAND [ARGS…]',
    );
  // Typed at the user's own shell, it gets the environment that it would get there.
  return { command, args, env: process.env };
}
