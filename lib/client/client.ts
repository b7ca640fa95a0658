// The client as its user sees it: one method for each thing that a server offers, the same on every revision.
import { LimitError, ProtocolError } from '../jsonrpc/errors.ts';
import { isObject, type JsonObject } from '../jsonrpc/messages.ts';
import type { RevisionName } from '../protocol/revisions.ts';
import type {
  Implementation,
  Prompt,
  PromptResult,
  Resource,
  ResourceResult,
  ResourceTemplate,
  ServerCapabilities,
  Tool,
  ToolResult,
} from '../protocol/types.ts';
import { Link, type SendOptions } from './link.ts';
import { type Agreement, negotiate } from './negotiate.ts';
import type { ClientOptions, RequestOptions } from './options.ts';
import { entriesIn, outputValidator, toolResult } from './results.ts';
import type { Transport } from './transport.ts';

/** Opens the transport, finds a revision that both sides speak, and resolves to a client that is ready for use. */
export async function connect(transport: Transport, options: ClientOptions): Promise<Client> {
  if (typeof options?.name !== 'string' || typeof options.version !== 'string') {
    throw new TypeError('A client needs a name and a version');
  }
  const link = new Link(transport, options);
  try {
    return new Client(link, await negotiate(link));
  } catch (error) {
    await link.close();
    throw error;
  }
}

/** The server did not declare what a call needs, so nothing was sent. */
export class CapabilityError extends Error {
  override name = 'CapabilityError';
}

/** A connection to one server: the value of `connect`. */
export class Client {
  /** Resolves, to the reason, when the connection has ended, whichever side ended it. */
  readonly closed: Promise<Error>;
  readonly #link: Link;
  readonly #agreement: Agreement;
  #tools = new Map<string, Tool>();

  /** @internal */
  constructor(link: Link, agreement: Agreement) {
    this.#link = link;
    this.#agreement = agreement;
    this.closed = link.whenClosed();
  }

  /** The revision in use. */
  get revision(): RevisionName {
    return this.#agreement.revision.name;
  }

  /** Who the server says that it is. Nothing verifies this. */
  get serverInfo(): Implementation | undefined {
    return this.#agreement.info;
  }

  /** What the server offers. */
  get capabilities(): ServerCapabilities {
    return this.#agreement.capabilities;
  }

  /** The server's advice to the model. */
  get instructions(): string | undefined {
    return this.#agreement.instructions;
  }

  /** Every tool, from every page. One that is malformed is left out and goes to `onError`. */
  async listTools(options: RequestOptions = {}): Promise<Tool[]> {
    const listed = await this.#list<Tool>('tools/list', 'tools', 'name', options);
    const tools = listed.filter((tool) => {
      const fault = isObject(tool.inputSchema)
        ? this.#link.transport.refusesTool?.(tool, this.#agreement.revision)
        : 'it has no inputSchema';
      if (fault) this.#link.report(new ProtocolError(`left out the tool "${tool.name}": ${fault}`));
      return !fault;
    });
    this.#tools = new Map(tools.map((tool) => [tool.name, tool]));
    return tools;
  }

  /**
   * Calls a tool. A failure of the tool itself resolves, with `isError`. Once tools have been listed, structured
   * output is checked against its schema.
   */
  async callTool(name: string, args: JsonObject = {}, options: RequestOptions = {}): Promise<ToolResult> {
    const tool = this.#tools.get(name);
    const validate = outputValidator(tool);
    return toolResult(
      await this.#request('tools/call', { name, arguments: args }, { ...options, tool }),
      name,
      validate,
    );
  }

  /** Every resource, from every page. */
  listResources(options: RequestOptions = {}): Promise<Resource[]> {
    return this.#list('resources/list', 'resources', 'uri', options);
  }

  /** Every resource template, from every page. */
  listResourceTemplates(options: RequestOptions = {}): Promise<ResourceTemplate[]> {
    return this.#list('resources/templates/list', 'resourceTemplates', 'uriTemplate', options);
  }

  /** Reads a resource. */
  async readResource(uri: string, options: RequestOptions = {}): Promise<ResourceResult> {
    const result = await this.#request('resources/read', { uri }, options);
    entriesIn(result, 'contents', 'resources/read');
    return result as unknown as ResourceResult;
  }

  /** Every prompt, from every page. */
  listPrompts(options: RequestOptions = {}): Promise<Prompt[]> {
    return this.#list('prompts/list', 'prompts', 'name', options);
  }

  /** Gets a prompt with its arguments filled in. */
  async getPrompt(
    name: string,
    args: Record<string, string> = {},
    options: RequestOptions = {},
  ): Promise<PromptResult> {
    const result = await this.#request('prompts/get', { name, arguments: args }, options);
    entriesIn(result, 'messages', 'prompts/get');
    return result as unknown as PromptResult;
  }

  /** Resolves if the server answers. A revision with no `ping` is asked `server/discover` instead. */
  async ping(options: RequestOptions = {}): Promise<void> {
    await this.#request(
      this.#agreement.revision.lacks.includes('ping') ? 'server/discover' : 'ping',
      undefined,
      options,
    );
  }

  /** Sends any request, such as one of the server's own methods, and resolves to its result. */
  request(method: string, params?: JsonObject, options: RequestOptions = {}): Promise<JsonObject> {
    return this.#request(method, params, options);
  }

  /** Sends any notification. */
  notify(method: string, params?: JsonObject): Promise<void> {
    return this.#link.notify(method, params);
  }

  /** Fails the calls in flight, and ends the connection, with the server's process if there is one. */
  close(): Promise<void> {
    return this.#link.close();
  }

  async #request(method: string, params: JsonObject | undefined, options: SendOptions): Promise<JsonObject> {
    const needed = CAPABILITY_FOR.get(method);
    if (needed && !this.capabilities[needed]) {
      throw new CapabilityError(`cannot send ${method}: the server did not declare the capability "${needed}"`);
    }
    const result = await this.#link.request(method, params, options);
    const { resultType = 'complete' } = result;
    if (resultType === 'complete') return result;
    throw new ProtocolError(`the answer to ${method} has the unknown resultType ${JSON.stringify(resultType)}`);
  }

  /** Follows `nextCursor` to the end. Any string is a cursor, the empty one too. */
  async #list<T>(method: string, field: string, key: string, options: RequestOptions): Promise<T[]> {
    const { maxPages = 1000 } = this.#link.options;
    const entries: T[] = [];
    const seen = new Set<string>();
    for (let cursor: string | undefined; ; ) {
      const result = await this.#request(method, cursor === undefined ? undefined : { cursor }, options);
      const page = result[field];
      if (!Array.isArray(page)) throw new ProtocolError(`the answer to ${method} has no array in "${field}"`);
      for (const entry of page) {
        if (isObject(entry) && typeof entry[key] === 'string') entries.push(entry as T);
        else this.#link.report(new ProtocolError(`left out an entry of ${method} that has no ${key}`));
      }
      if (typeof result.nextCursor !== 'string') return entries;
      cursor = result.nextCursor;
      if (seen.has(cursor)) throw new ProtocolError(`${method} repeats the cursor ${JSON.stringify(cursor)}`);
      if (seen.add(cursor).size >= maxPages)
        throw new LimitError(`${method} has more pages than maxPages (${maxPages})`);
    }
  }
}

const CAPABILITY_FOR = /* @__PURE__ */ new Map<string, keyof ServerCapabilities>([
  ['tools/list', 'tools'],
  ['tools/call', 'tools'],
  ['resources/list', 'resources'],
  ['resources/templates/list', 'resources'],
  ['resources/read', 'resources'],
  ['prompts/list', 'prompts'],
  ['prompts/get', 'prompts'],
]);
