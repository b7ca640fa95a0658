// How a tool is kept between calls. In use it is a definition (Tool) with a checker for each schema: dozens of small
// objects, which take several times the memory of their JSON. So a tool is kept as that JSON until it is called.
// https://modelcontextprotocol.io/specification/2026-07-28/server/tools#tool
import { MAX_IN_FLIGHT } from '../jsonrpc/messages.ts';
import type { Tool } from '../protocol/types.ts';
import { type Checker, checkerFor, type Schema } from '../schema/checker.ts';
import type { Handler, ServerContext } from './call.ts';
import { expectObjectSchema } from './definitions.ts';
import type { Feature } from './server.ts';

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
  kept: string | PreparedTool;
}

/** Reads a tool's schemas, and throws a `TypeError` if one is wrong. `described` is the rest of its definition. */
export function prepareTool(name: string, described: object, inputSchema: Schema, outputSchema?: Schema): PreparedTool {
  const owner = `Tool "${name}"`;
  const input = checkerFor(inputSchema, 'input', owner);
  const output = outputSchema && checkerFor(outputSchema, 'output', owner);
  const { type = 'object' } = input.jsonSchema;
  expectObjectSchema(owner, type);
  const definition: Tool = { name, ...described, inputSchema: { type, ...input.jsonSchema } };
  if (output) definition.outputSchema = output.jsonSchema;
  return { definition, input, output };
}

/** The JSON from which a tool can be prepared again. There is none if a library checks it, or if JSON cannot hold it. */
export function toJson({ definition, input, output }: PreparedTool): string | undefined {
  if (input.isOfLibrary || output?.isOfLibrary) return undefined;
  try {
    return JSON.stringify(definition, (_, value: unknown) => {
      // A limit such as `maximum: Infinity` would come back as null.
      if (typeof value === 'number' && !Number.isFinite(value)) throw new RangeError();
      return value;
    });
  } catch {
    return undefined;
  }
}

/** A tool as it is listed. */
export const definitionOf = ({ kept }: ToolFeature): Tool =>
  typeof kept === 'string' ? JSON.parse(kept) : kept.definition;

/**
 * A tool that is about to be called. It stays prepared, unless the server has more tools than it may run at once. Such
 * a server, as on a small device, holds only those that are running.
 */
export function preparedForCall(tool: ToolFeature, server: ServerContext): PreparedTool {
  if (typeof tool.kept !== 'string') return tool.kept;
  const definition = definitionOf(tool);
  const prepared = prepareTool(tool.key, definition, definition.inputSchema, definition.outputSchema);
  if (server.features('tool').size <= (server.options.maxInFlight ?? MAX_IN_FLIGHT)) tool.kept = prepared;
  return prepared;
}
