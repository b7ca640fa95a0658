// Finding the server for a resource, a template or a prompt, when the target is a config that may hold several.
import type { Client } from '../client/client.ts';
import type { Host } from '../host/host.ts';
import { parseTemplate } from '../protocol/uri-template.ts';
import { type Invocation, UsageError } from './command.ts';
import { withHost } from './config.ts';
import { oneLine } from './terminal.ts';
import { withClient } from './with-client.ts';

/** As `withClient`, and among a config's servers picks the only one that has this resource, template or prompt. */
export function withOwner<T>(
  invocation: Invocation,
  kind: keyof typeof FINDERS,
  key: string,
  work: (client: Client) => Promise<T>,
): Promise<T> {
  if (!invocation.flags.config || invocation.flags.server) return withClient(invocation, work);
  return withHost(invocation, (host) => {
    const owners = [...new Set(FINDERS[kind](host, key).map(({ server }) => server))];
    const [owner] = owners;
    if (owner === undefined) throw new Error(`no server lists the ${kind} "${key}"; to ask one anyway, add --server`);
    if (owners.length === 1) return work(host.client(owner));
    throw new UsageError(`several servers have the ${kind} "${key}"; add --server ${owners.map(oneLine).join(' or ')}`);
  });
}

/** For each kind, the entries of a host that a name or a URI stands for. */
const FINDERS = {
  prompt: ({ prompts }: Host, key: string) => prompts.filter(({ name }) => name === key),
  template: ({ resourceTemplates }: Host, key: string) => resourceTemplates.filter((one) => one.uriTemplate === key),
  resource: ({ resources, resourceTemplates }: Host, uri: string) => [
    ...resources.filter((one) => one.uri === uri),
    ...resourceTemplates.filter(({ uriTemplate }) => matchesTemplate(uriTemplate, uri)),
  ],
};

/** One server's malformed template must not keep another's resource from being read. */
function matchesTemplate(template: string, uri: string): boolean {
  try {
    return parseTemplate(template).match(uri) !== undefined;
  } catch {
    return false;
  }
}
