// `baremcp list`: who a server is and all that it offers, with the arguments that each tool and prompt takes.
// `baremcp list NAME`: one tool in full.
import type { Client } from '../../client/client.ts';
import type { Host } from '../../host/host.ts';
import { METHOD_NOT_FOUND, messageOf, RpcError } from '../../jsonrpc/errors.ts';
import { isObject } from '../../jsonrpc/messages.ts';
import type { Described, Prompt, Tool } from '../../protocol/types.ts';
import { listSkills, offersSkills } from '../../skills/client.ts';
import type { Skill } from '../../skills/types.ts';
import { typesOfArgument } from '../arguments.ts';
import { CLIENT_FLAGS } from '../client-flags.ts';
import { type Command, type Invocation, UsageError } from '../command.ts';
import { withHost } from '../config.ts';
import { harmless, oneLine, out, printJson, warn } from '../terminal.ts';
import { noSuchTool, withHostTool } from '../tool-name.ts';
import { withClient } from '../with-client.ts';

export const listCommand: Command = {
  name: 'list',
  usage: '[NAME] TARGET',
  about: 'show the tools, resources, prompts and skills, or one tool in full',
  operands: [0, 1],
  takesTarget: true,
  flags: CLIENT_FLAGS,

  run(invocation) {
    const [name] = invocation.operands;
    if (name !== undefined) return listTool(invocation, name);
    if (invocation.flags.config) return withHost(invocation, (host) => listHost(host, invocation), { quiet: true });
    return withClient(invocation, async (client) => {
      const { listing, isWhole } = await listingOf(client, { signal: invocation.signal });
      if (invocation.json) printJson(listing);
      else showListing(listing);
      return isWhole;
    });
  },
};

async function listTool(invocation: Invocation, name: string): Promise<boolean> {
  const { flags, json, signal } = invocation;
  const show = (listed: { name: string }, definition: Tool) => {
    if (json) printJson(listed);
    else showTool(listed.name, definition);
    return true;
  };
  if (flags.config) return withHostTool(invocation, name, (tool) => show(tool, tool.definition));
  const tools = await withClient(invocation, (client) => client.listTools({ signal }));
  const tool = tools.find((one) => one.name === name);
  if (tool) return show(tool, tool);
  // The name is not quoted: it may be the rest of a header, and so a credential.
  if (flags.header) throw new UsageError("no tool on offer has that name; quote each header whole, as --header 'K: V'");
  throw noSuchTool(name, tools);
}

/** How to call the tool, its description, and then every other member, those that we do not know too. */
function showTool(name: string, tool: Tool): void {
  out.line([out.paint('cyan', oneLine(name)), ...toolArguments(tool).map(oneLine)].join('  '));
  if (tool.description) out.line(indented(tool.description, '  '));
  for (const [member, value] of Object.entries(tool)) {
    if (member === 'name' || member === 'description') continue;
    const text = harmless(typeof value === 'string' ? value : JSON.stringify(value, null, 2));
    out.line(`\n${out.paint('bold', oneLine(member))}\n  ${text.replaceAll('\n', '\n  ')}`);
  }
}

/** A list that fails is empty, and is warned of. `isWhole` is false if that may hide something. If all fail, it throws. */
export async function listingOf(client: Client, options: { signal: AbortSignal }) {
  const { revision, serverInfo, capabilities, instructions } = client;
  const failures: { what: string; error: unknown }[] = [];
  let asked = 0;
  const attempt = async <T>(what: string, capability: unknown, list: () => Promise<T[]>): Promise<T[]> => {
    if (!capability) return [];
    asked++;
    return list().catch((error: unknown) => {
      failures.push({ what, error });
      return [];
    });
  };
  const [tools, resources, resourceTemplates, prompts, skills] = await Promise.all([
    attempt('tools', capabilities.tools, () => client.listTools(options)),
    attempt('resources', capabilities.resources, () => client.listResources(options)),
    attempt('resource templates', capabilities.resources, () => client.listResourceTemplates(options)),
    attempt('prompts', capabilities.prompts, () => client.listPrompts(options)),
    attempt('skills', offersSkills(client), () => listSkills(client, { ...options, onError })),
  ]);
  options.signal.throwIfAborted();
  const serious = failures.find(({ error }) => !isUnknownMethod(error));
  if (serious && failures.length === asked) throw serious.error;
  for (const { what, error } of failures) {
    // One capability covers resources and templates, and many servers implement the listing of only one.
    if (what.startsWith('resource') && isUnknownMethod(error)) continue;
    warn(`the server's ${what} could not be listed: ${messageOf(error)}`);
  }
  const listing = { revision, serverInfo, capabilities, instructions, tools, resources, resourceTemplates, prompts };
  return { listing: { ...listing, skills: offersSkills(client) ? skills : undefined }, isWhole: !serious };
}

const onError = (error: Error): void => warn(error.message);

const isUnknownMethod = (error: unknown): boolean => error instanceof RpcError && error.code === METHOD_NOT_FOUND;

type Listing = Awaited<ReturnType<typeof listingOf>>['listing'];

function showListing(listing: Listing): void {
  const { name = 'unnamed server', version } = listing.serverInfo ?? {};
  out.line(`${out.paint('bold', `${oneLine(name)} ${oneLine(version)}`.trim())}, on MCP ${listing.revision}`);
  if (listing.instructions) out.line(indented(listing.instructions, '  '));
  showEntries(listing);
}

/** What `--json` prints for a config. */
export function hostListingOf(host: Host) {
  const { tools, resources, resourceTemplates, prompts } = host;
  const servers = host.servers.map((server) => ({ ...server, error: server.error?.message }));
  return { servers, tools, resources, resourceTemplates, prompts };
}

/** The skills of the servers that offer some, and nothing if none does. A list that fails is warned of. */
async function skillsOf(host: Host, signal: AbortSignal) {
  const servers = host.servers.filter(({ name, state }) => state === 'ready' && offersSkills(host.client(name)));
  let isWhole = true;
  const lists = servers.map(async ({ name: server }) => {
    try {
      return (await listSkills(host.client(server), { signal, onError })).map((skill) => ({ ...skill, server }));
    } catch (error) {
      signal.throwIfAborted();
      warn(`the skills of server "${server}" could not be listed: ${messageOf(error)}`);
      isWhole &&= isUnknownMethod(error);
      return [];
    }
  });
  const skills = (await Promise.all(lists)).flat();
  return { skills: servers.length > 0 ? skills : undefined, isWhole };
}

/** Resolves to whether every server that is enabled is ready, and has listed its skills. */
async function listHost(host: Host, { json, signal }: Invocation): Promise<boolean> {
  const { skills, isWhole } = await skillsOf(host, signal);
  const whole = { ...hostListingOf(host), skills };
  const { servers, tools, resources, resourceTemplates, prompts } = whole;
  if (json) printJson(whole);
  else {
    for (const { name, state, revision, error, tools: count, tokens } of servers) {
      const facts = state === 'ready' ? `, on MCP ${revision}, ${costOf(count, tokens)}` : '';
      out.line(`${out.paint('bold', oneLine(name))}: ${state}${facts}`);
      if (error) out.line(indented(error, '  '));
      const own = <T extends { server: string }>(all: T[]) => all.filter(({ server }) => server === name);
      const listing = { tools: own(tools), resources: own(resources), resourceTemplates: own(resourceTemplates) };
      if (state === 'ready') showEntries({ ...listing, prompts: own(prompts), skills: own(skills ?? []) });
      out.line();
    }
    const ready = servers.filter(({ state }) => state === 'ready');
    const tokens = ready.reduce((sum, server) => sum + server.tokens, 0);
    out.line(`${ready.length} of ${servers.length} ready, with ${costOf(tools.length, tokens)}`);
  }
  return isWhole && servers.every(({ state }) => state === 'ready' || state === 'disabled');
}

const costOf = (tools: number, tokens: number): string =>
  `${tools} tool${tools === 1 ? '' : 's'}, about ${tokens} tokens`;

function showEntries(listing: Pick<Listing, 'tools' | 'resources' | 'resourceTemplates' | 'prompts' | 'skills'>): void {
  const sections = Object.entries({
    Tools: listing.tools.map((tool) => entry(tool.name, toolArguments(tool), tool)),
    Resources: listing.resources.map((one) => entry(one.uri, [one.name, one.mimeType], one)),
    'Resource templates': listing.resourceTemplates.map((one) => entry(one.uriTemplate, [one.name, one.mimeType], one)),
    Prompts: listing.prompts.map((prompt) => entry(prompt.name, promptArguments(prompt), prompt)),
    Skills: (listing.skills ?? []).map(skillEntry),
  }).filter(([, entries]) => entries.length > 0);
  for (const [title, entries] of sections) out.line(`\n${out.paint('bold', title)}\n${entries.join('\n')}`);
  if (sections.length === 0) out.line('\nIt offers no tools, resources or prompts.');
}

function entry(key: string, details: unknown[], { title, description = title }: Described): string {
  const head = [out.paint('cyan', oneLine(key)), ...details.map(oneLine).filter(Boolean)].join('  ');
  return description ? `  ${head}\n${indented(description, '      ')}` : `  ${head}`;
}

function skillEntry({ uri, frontmatter: { name, description }, resources }: Skill): string {
  const files = resources === 'dynamic' ? resources : `${resources.length} file${resources.length === 1 ? '' : 's'}`;
  return entry(uri, [name, files], { description });
}

const indented = (text: unknown, margin: string): string =>
  out.paint('dim', margin + harmless(text).trim().replaceAll('\n', `\n${margin}`));

function toolArguments({ inputSchema }: Tool): string[] {
  const { properties, required } = inputSchema;
  const needed = new Set(Array.isArray(required) ? required : []);
  return Object.keys(isObject(properties) ? properties : {}).map((key) =>
    word(key, [...typesOfArgument(inputSchema, key)].join('|') || 'any', needed.has(key)),
  );
}

const promptArguments = ({ arguments: blanks }: Prompt): string[] =>
  [blanks as unknown]
    .flat()
    .filter(isObject)
    .map(({ name, required }) => word(oneLine(name), 'string', required === true));

const word = (key: string, type: string, required: boolean): string =>
  required ? `${key}=<${type}>` : `[${key}=<${type}>]`;
