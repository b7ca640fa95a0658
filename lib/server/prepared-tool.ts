// How a tool is stored between calls. In use it is a definition (Tool) with a checker for each schema: dozens of small
// objects, which take several times the memory of their JSON. So a tool is stored as that JSON until it is called.
// https://modelcontextprotocol.io/specification/2026-07-28/server/tools#tool
import { MAX_MESSAGE_BYTES } from '../jsonrpc/messages.ts';
import type { Tool } from '../protocol/types.ts';
import { type Checker, checkerFor, type Schema } from '../schema/checker.ts';
import type { Handler, ServerContext } from './call.ts';
import { expectObjectSchema } from './definitions.ts';
import type { Feature } from './server.ts';

/** A server whose `maxMessageBytes` is no more than this is taken to be short of memory, as a small device is. */
const SMALL_MESSAGE_BYTES = 16_384;

/** A tool that is ready to be called. */
export interface PreparedTool {
  definition: Tool;
  input: Checker;
  output?: Checker;
}

/** What the server keeps of a tool. */
export interface ToolFeature extends Feature {
  key: string;
  handler: Handler<never, unknown>;
  /** The JSON of its definition, or the tool as prepared. */
  stored: string | PreparedTool;
  /** Its options besides the schemas, if one is an object such as `annotations`, which its owner may still change. */
  described?: object;
}

/** Reads a tool's schemas, and throws a `TypeError` if one is wrong. `described` is the rest of its definition. */
export function prepareTool(name: string, described: object, inputSchema: Schema, outputSchema?: Schema): PreparedTool {
  const owner = `Tool "${name}"`;
  const input = checkerFor(inputSchema, 'input', owner);
  const output = outputSchema && checkerFor(outputSchema, 'output', owner);
  const { type = 'object' } = input.jsonSchema;
  expectObjectSchema(owner, type);
  // `type` is listed first, even where the schema leaves it out or undefined.
  const definition: Tool = { name, ...described, inputSchema: Object.assign({ type }, input.jsonSchema, { type }) };
  if (output) definition.outputSchema = output.jsonSchema;
  return { definition, input, output };
}

/** The JSON of a tool if it can be prepared from that again, and otherwise the tool as it is. */
export function storedForm(prepared: PreparedTool): ToolFeature['stored'] {
  const { definition, input, output } = prepared;
  // A library may check more than it lists. A `type` that was added for the listing would also bind `$ref: "#"`.
  if (input.isOfLibrary || output?.isOfLibrary || !input.jsonSchema.type) return prepared;
  try {
    const json = JSON.stringify(definition);
    prepareAgain(JSON.parse(json));
    return json;
  } catch {
    // JSON cannot hold all of it: `maximum: Infinity`, for one, comes back as null.
    return prepared;
  }
}

/** A tool as it is listed. */
export const definitionOf = ({ stored, described }: ToolFeature): Tool =>
  typeof stored === 'string' ? Object.assign(JSON.parse(stored), described) : stored.definition;

/** A tool that is about to be called. It stays prepared for the next call, unless the server is short of memory. */
export function preparedForCall(tool: ToolFeature, { options }: ServerContext): PreparedTool {
  if (typeof tool.stored !== 'string') return tool.stored;
  const prepared = prepareAgain(definitionOf(tool));
  const { maxMessageBytes = MAX_MESSAGE_BYTES } = options;
  if (maxMessageBytes > SMALL_MESSAGE_BYTES && !Object.isFrozen(tool)) tool.stored = prepared;
  return prepared;
}

const prepareAgain = (definition: Tool): PreparedTool =>
  prepareTool(definition.name, definition, definition.inputSchema, definition.outputSchema);
