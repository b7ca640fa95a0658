// Checks on what a server answers, so that the types which callers see are true, and one bad tool costs only itself.
import { messageOf, ProtocolError } from '../jsonrpc/errors.ts';
import { isObject, type JsonObject } from '../jsonrpc/messages.ts';
import type { Tool, ToolResult } from '../protocol/types.ts';
import { compileSchema } from '../schema/compile.ts';

/** The array of objects that a result must hold under `field`. */
export function entriesIn(result: JsonObject, field: string, method: string): JsonObject[] {
  const entries = result[field];
  if (Array.isArray(entries) && entries.every(isObject)) return entries;
  throw new ProtocolError(`the answer to ${method} has no array of objects in "${field}"`);
}

type Validate = (value: unknown) => string[];

/** Held weakly, so that validators go when a new listing replaces their tools. */
const validators = /* @__PURE__ */ new WeakMap<Tool, Validate>();

/** Compiles a tool's output schema on first use. Throws if it is unusable, and so before the tool has run. */
export function outputValidator(tool: Tool | undefined): Validate | undefined {
  if (!tool?.outputSchema) return undefined;
  try {
    if (!validators.has(tool)) validators.set(tool, compileSchema(tool.outputSchema));
    return validators.get(tool);
  } catch (cause) {
    throw new ProtocolError(`the output of tool "${tool.name}" cannot be checked. ${messageOf(cause)}`, { cause });
  }
}

export function toolResult(result: JsonObject, name: string, validate: Validate | undefined): ToolResult {
  // Some servers leave `content` out beside structured output.
  if (result.content === undefined && result.structuredContent !== undefined) result.content = [];
  entriesIn(result, 'content', 'tools/call');
  if (validate && result.isError !== true) {
    const issues =
      result.structuredContent === undefined ? ['structuredContent is missing'] : validate(result.structuredContent);
    if (issues.length > 0) throw new ProtocolError(`tool "${name}" broke its own output schema: ${issues.join('; ')}`);
  }
  return result as unknown as ToolResult;
}
