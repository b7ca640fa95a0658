// A host is the application that holds one client for each of its servers, and decides what a model may do with them.
// This one offers all their tools in one list. Every call of a tool takes one path:
// find the tool → check its pin → ask for approval → check that it is still the same tool → send.
// https://modelcontextprotocol.io/specification/2026-07-28/architecture#host
import type { Client } from '../client/client.ts';
import { onAbort } from '../client/signals.ts';
import type { JsonObject } from '../jsonrpc/messages.ts';
import { canonicalJson } from '../schema/json.ts';
import type { RevisionName } from '../protocol/revisions.ts';
import type { Change, Prompt, Resource, ResourceTemplate, ToolResult } from '../protocol/types.ts';
import { SupervisedServer, type ServerState } from './supervised-server.ts';
import type { ServerCatalogue } from './catalogue.ts';
import { type HostCallOptions, type HostOptions, type ServerEntry, timeoutOf, type WaitOptions } from './options.ts';
import { errorResult } from './parts.ts';
import { type HostTool, isAllowed, type ListedTool, tokensOf, type WithheldTool } from './tools.ts';
import { waitFor, type WaitLimits } from './waiting.ts';

/** How one server of a host is doing. */
export interface ServerStatus {
  name: string;
  state: ServerState;
  /** Why it is restarting or has failed. */
  error?: Error;
  revision?: RevisionName;
  instructions?: string;
  /** How many of its tools are offered, and roughly what their definitions cost a model in tokens. */
  tools: number;
  tokens: number;
}

/** Starts the servers side by side, and resolves when each is ready or has failed. No server can make it reject. */
export async function startHost(servers: Readonly<Record<string, ServerEntry>>, options: HostOptions): Promise<Host> {
  if (typeof options?.name !== 'string' || typeof options.version !== 'string') {
    throw new TypeError('A host needs a name and a version');
  }
  if ('then' in Object(servers) || Object.values(servers).some((entry) => typeof entry?.transport !== 'function')) {
    throw new TypeError('A host needs `await readConfig(path)`, or for each server an entry with a transport function');
  }
  if (typeof options.pins === 'string') throw new TypeError('"pins" must be a store, such as pinFile(path)');
  const { signal } = options;
  signal?.throwIfAborted();
  // `onChange` is held back until the caller has the host, since until then it could not look at what changed.
  let isStarted = false;
  const onChange = (server: string) => isStarted && options.onChange?.(server);
  const supervised = Object.entries(servers).map(
    ([name, entry]) => new SupervisedServer(name, entry, { ...options, onChange }),
  );
  const host = new Host(supervised, options);
  const forget = onAbort(signal, () => void host.close());
  await Promise.all(supervised.map((one) => one.start()));
  forget();
  if (signal?.aborted) await host.close();
  signal?.throwIfAborted();
  isStarted = true;
  return host;
}

/** The value of `startHost`. Its lists hold what the servers that are ready offer now. */
export class Host {
  readonly #supervised: Map<string, SupervisedServer>;
  readonly #options: HostOptions;
  #closing?: Promise<unknown>;

  /** @internal */
  constructor(supervised: SupervisedServer[], options: HostOptions) {
    this.#supervised = new Map(supervised.map((one) => [one.name, one]));
    this.#options = options;
  }

  /** How each server is doing, in the order in which they were given. */
  get servers(): ServerStatus[] {
    return Array.from(this.#supervised.values(), (supervised) => {
      const { name, state, error, catalogue } = supervised;
      const { revision, instructions } = state === 'ready' ? supervised.ready() : {};
      const tools = state === 'ready' ? offeredTools(catalogue) : [];
      const tokens = tools.reduce((sum, tool) => sum + tokensOf(tool), 0);
      return { name, state, error, revision, instructions, tools: tools.length, tokens };
    });
  }

  /** The tools for a model, under names that are unique, stable and valid for model APIs. */
  get tools(): HostTool[] {
    return this.#gather(offeredTools);
  }

  /** The tools that differ from their pins. */
  get withheld(): WithheldTool[] {
    return this.#gather(({ tools }) =>
      [...tools.values()].flatMap(({ tool, withheld }) => (withheld ? { ...tool, reason: withheld } : [])),
    );
  }

  /** The resources of every server. Read one through `client(server)`. */
  get resources(): (Resource & { server: string })[] {
    return this.#gather(({ resources }) => resources);
  }

  /** The resource templates of every server. */
  get resourceTemplates(): (ResourceTemplate & { server: string })[] {
    return this.#gather(({ resourceTemplates }) => resourceTemplates);
  }

  /** The prompts of every server. Get one through `client(server)`. */
  get prompts(): (Prompt & { server: string })[] {
    return this.#gather(({ prompts }) => prompts);
  }

  /**
   * Calls a tool by its name in `tools`. A call that is refused, or names no tool on offer, resolves to a result with
   * `isError` for the model to read. One that fails on the way rejects, and is never sent again.
   */
  async callTool(name: string, args: JsonObject = {}, options: HostCallOptions = {}): Promise<ToolResult> {
    // A copy, so that what goes out is what was approved.
    const sent = JSON.stringify(args);
    const { signal, approvalMs = options.timeoutMs ?? Infinity } = options;
    const supervised = [...this.#supervised.values()].find(({ catalogue }) => catalogue?.tools.has(name));
    const current = async () => {
      signal?.throwIfAborted();
      const catalogue = supervised?.catalogue;
      if (supervised && catalogue?.hurry() === false) {
        await waitFor(`listing the tools of server "${supervised.name}"`, this.#limits(supervised, options), (ended) =>
          catalogue.toolsSettled(ended),
        );
      }
      supervised?.ready();
      return supervised?.catalogue?.tools.get(name);
    };
    const listed = await current();
    if (!supervised || !listed) return errorResult(`There is no tool named ${JSON.stringify(name)}.`);
    if (listed.withheld)
      return errorResult(`The tool ${name} is ${listed.withheld}, and withheld until the user accepts it.`);

    const { server, definition: tool } = listed.tool;
    const allowed = isAllowed(supervised.entry, tool);
    const { approve } = this.#options;
    const option = options.approvalMs === undefined ? 'timeoutMs' : 'approvalMs';
    const limits = { timeoutMs: approvalMs, option, signals: [signal, supervised.closed] };
    const ask = (ended: AbortSignal) =>
      approve?.({ server, tool, arguments: JSON.parse(sent), allowed, signal: ended });
    if ((approve ? await waitFor(`the approval of ${name}`, limits, ask) : allowed) !== true) {
      return errorResult(`The call of ${name} was not approved, and did not run.`);
    }
    const now = await current();
    if (now !== listed && (now?.withheld || now?.digest !== listed.digest)) {
      return errorResult(`The tool ${name} changed while it awaited approval, and did not run.`);
    }
    return supervised.ready().callTool(tool.name, JSON.parse(sent), options);
  }

  /**
   * Pins a tool from `withheld` as it stands there, and offers it. Given several, it writes to the store once for each
   * server. If one has changed again since, it rejects and accepts none.
   */
  async accept(tools: HostTool | readonly HostTool[], options: WaitOptions = {}): Promise<void> {
    const accepted = new Map<SupervisedServer, ListedTool[]>();
    for (const { server, name, definition } of [tools].flat()) {
      const supervised = this.#named(server);
      const listed = supervised.catalogue?.tools.get(name);
      if (!listed || canonicalJson(listed.tool.definition) !== canonicalJson(definition)) {
        throw new Error(`The tool ${name} has changed again or is gone; look at it anew`);
      }
      if (!accepted.has(supervised)) accepted.set(supervised, []);
      accepted.get(supervised)?.push(listed);
    }
    const saving = Array.from(accepted, ([supervised, listed]) =>
      waitFor('the store of pins', this.#limits(supervised, options), () => supervised.accept(listed)),
    );
    await Promise.all(saving);
  }

  /** The client of a server that is ready, for its resources and prompts. Its calls pass no approval. */
  client(server: string): Client {
    return this.#named(server).ready();
  }

  /** Hears of a resource's updates, across restarts too. Call `close()` on the result to end that. */
  async subscribe(
    server: string,
    uri: string,
    onChange: (change: Change) => unknown,
    options: WaitOptions = {},
  ): Promise<{ close: () => Promise<void> }> {
    return { close: await this.#named(server).subscribe(uri, onChange, options) };
  }

  /** Starts a server anew, whatever its state. Resolves when it is ready or has failed. `options` end only the wait. */
  async restart(server: string, { signal, timeoutMs = Infinity }: WaitOptions = {}): Promise<void> {
    if (this.#closing) throw new Error('The host is closed');
    const supervised = this.#named(server);
    await waitFor(`starting server "${server}"`, { timeoutMs, signals: [signal] }, () => supervised.start());
  }

  /** Fails the calls in flight and those that wait, and ends every connection and process. */
  async close(): Promise<void> {
    await (this.#closing ??= Promise.all(Array.from(this.#supervised.values(), (one) => one.close())));
  }

  #limits(supervised: SupervisedServer, { signal, timeoutMs = timeoutOf(this.#options) }: WaitOptions): WaitLimits {
    return { timeoutMs, signals: [signal, supervised.closed] };
  }

  #named(server: string): SupervisedServer {
    const supervised = this.#supervised.get(server);
    if (supervised) return supervised;
    throw new TypeError(`There is no server "${server}"; choose from ${[...this.#supervised.keys()].join(', ')}`);
  }

  #gather<T>(entriesOf: (catalogue: ServerCatalogue) => readonly T[]): (T & { server: string })[] {
    return [...this.#supervised.values()].flatMap(({ name, state, catalogue }) =>
      state === 'ready' && catalogue ? entriesOf(catalogue).map((entry) => ({ ...entry, server: name })) : [],
    );
  }
}

const offeredTools = (catalogue: ServerCatalogue | undefined): HostTool[] =>
  [...(catalogue?.tools.values() ?? [])].filter(({ withheld }) => !withheld).map(({ tool }) => tool);
