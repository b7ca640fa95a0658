// The address of the server for `record` and `replay`, which connect to it without a client, and the secrets that went
// into that address.
import { isSecretName } from '../check/redact.ts';
import type { Target } from '../check/wire.ts';
import type { ResolvedAddress } from '../node/host/config.ts';
import { type Invocation, UsageError } from './command.ts';
import { configuredAddress } from './config.ts';
import { targetFor } from './target.ts';
import { headersIn } from './url.ts';
import { loggedInTarget } from './url-transport.ts';

export async function addressFor(invocation: Invocation): Promise<ResolvedAddress> {
  // Called only so that it throws if the command line names no server, or two. Nothing is started.
  await targetFor(invocation);
  return addressIn(invocation);
}

/** The same, for a command line that `targetFor` has accepted already. */
export async function addressIn(invocation: Invocation): Promise<ResolvedAddress> {
  const { flags, commandLine: [command, ...args] = [] } = invocation;
  if (flags.config) return configuredAddress(invocation, (address) => address);
  if (command) return { type: 'stdio', spawn: { command, args, env: process.env }, variables: new Map() };
  const { url: [url = ''] = [], header = [] } = flags as Record<string, string[] | undefined>;
  return { type: 'http', url: url.trim(), headers: Object.entries(headersIn(header)) };
}

/** A target that also does what a client does unasked over HTTP, such as opening the GET stream. */
export const asClient = (
  address: Exclude<ResolvedAddress, { type: 'stdio' }>,
  maxMessageBytes?: number,
): Promise<Target> => loggedInTarget(address, { asClient: true, maxMessageBytes });

/** All that a config or `--header` gives, and of an inherited environment or a command line, what is named as secret. */
export function secretsOf(address: ResolvedAddress): string[] {
  if (address.type !== 'stdio') return [...address.headers.map(([, value]) => value), ...secretsInUrl(address.url)];
  const { env = {}, args = [] } = address.spawn;
  const given = Object.entries(env).filter(
    ([name]) => env !== process.env || isSecretName(name) || name.endsWith('_KEY'),
  );
  const typed = args.flatMap((word, index) => {
    const [, name = '', value = args[index + 1] ?? ''] = /^([\w-]+)(?:[=:](.+))?$/s.exec(word) ?? [];
    return isSecretName(name) ? value : secretsInUrl(word);
  });
  return [
    ...given.flatMap(([, value = '']) => [value, ...secretsInUrl(value)]),
    ...address.variables.values(),
    ...typed,
  ];
}

function secretsInUrl(text: string): string[] {
  if (!URL.canParse(text)) return [];
  const { password, searchParams } = new URL(text);
  return [
    password,
    ...[...searchParams].flatMap(([name, value]) => (isSecretName(name) || name === 'key' ? value : [])),
  ];
}

/** The messages are the host's or the file's, so there is no revision to choose. */
export function refuseRevision({ revision }: Invocation, command: string): void {
  if (revision) throw new UsageError(`${command} changes no message, so it takes no --revision`);
}
