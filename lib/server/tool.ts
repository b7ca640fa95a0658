// Tools: functions that a model may call. `tools/list` (ListToolsRequest) describes each with a JSON Schema, and
// `tools/call` (CallToolRequest) runs one and answers with a CallToolResult. A tool that fails gives a result with
// `isError`, which the model can read and act on; a JSON-RPC error is for a request that could not be served at all.
// Arguments are checked before the handler sees them, and structured output before the client does.
// https://modelcontextprotocol.io/specification/2026-07-28/server/tools
import { INVALID_PARAMS, isDeliberate, messageOf, RpcError } from '../jsonrpc/errors.ts';
import { isObject, type JsonObject } from '../jsonrpc/messages.ts';
import type { MaybePromise } from '../jsonrpc/platform.ts';
import type { Revision } from '../protocol/revisions.ts';
import type { CallToolResult, ContentBlock, Described, Tool, ToolAnnotations } from '../protocol/types.ts';
import type { Checked, Checker, Schema } from '../schema/checker.ts';
import type { Infer, InferInput, StandardSchema } from '../schema/infer.ts';
import type { Call, ServerCall } from './call.ts';
import { requiredStringsOf, toContentBlock } from './content.ts';
import { checkTool } from './definitions.ts';
import { after, isPromise } from './maybe-promise.ts';
import { expectParam, featureNamed } from './params.ts';
import { definitionOf, preparedForCall, prepareTool, storedForm, type ToolFeature } from './prepared-tool.ts';
import { isInterim } from './result.ts';
import { page } from './page.ts';
import type { Feature, CapabilityHandlers } from './server.ts';

/** How a tool is described, and the schemas of what goes in and comes out. */
export interface ToolOptions<Input extends Schema, Output extends Schema> extends Described {
  /** The schema of the arguments, of type `object`, listed as `inputSchema`. Default: any object. */
  input?: Input;
  /** Listed as `outputSchema`. When given, the handler must return `structuredContent` that is valid against it. */
  output?: Output;
  annotations?: ToolAnnotations;
}

/** What a tool's handler may return: text, content blocks, or a whole result. */
export type ToolOutcome<Structured = unknown> =
  | string
  | ContentBlock
  | (string | ContentBlock)[]
  | Partial<CallToolResult<Structured>>
  | void;

/** The value of `tool()`, as the compiler sees it. `TypedClient` of `baremcp/client` reads it. */
export interface TypedTool<Name, Args, Structured> extends Feature {
  /** Never set. With `object` among its types, a variable or a list that holds one tool can take any other feature. */
  readonly '~tool'?: { name: Name; args: Args; structured: Structured } | object;
}

const tools: CapabilityHandlers[] = [
  {
    list: 'tools',
    capabilities: () => ({ tools: { listChanged: true } }),
    methods: { 'tools/list': listTools, 'tools/call': callTool },
  },
];

/** Declares the `tools` capability for a server that starts with none, and adds them later. */
export const noTools: Feature = { type: 'tool', capabilityHandlers: tools };

/** Defines a tool. What the handler throws becomes a result with `isError`, unless it is an `RpcError`. */
export function tool<
  const Input extends Schema = { type: 'object' },
  const Output extends Schema = Schema,
  Outcome extends MaybePromise<ToolOutcome<InferInput<Output>>> = MaybePromise<ToolOutcome<InferInput<Output>>>,
  const Name extends string = string,
>(
  name: Name,
  options: ToolOptions<Input, Output>,
  handler: ((args: Infer<NoInfer<Input>>, call: Call) => Outcome) &
    // Bare text or blocks do not compile beside an `output`. A handler that is declared to return any `ToolOutcome` is
    // left to the check at run time.
    NoInfer<
      ToolOutcome<never> extends Awaited<Outcome>
        ? unknown
        : [Extract<Awaited<Outcome>, string | unknown[]>] extends [never]
          ? unknown
          : Schema extends Output
            ? unknown
            : 'A tool with an "output" schema must return { structuredContent }'
    >,
  // A library's schema may transform the output. A JSON Schema leaves it as it is, and fills in no default.
): TypedTool<Name, InferInput<Input>, Output extends StandardSchema ? Infer<Output> : InferInput<Output>> {
  checkTool(name, options, handler);
  const { input = { type: 'object' }, output, ...described } = options;
  const stored = storedForm(prepareTool(name, described, input, output));
  const feature: ToolFeature = { type: 'tool', key: name, capabilityHandlers: tools, handler, stored };
  if (Object.values(described).some((option) => typeof option === 'object')) feature.described = described;
  return feature;
}

/** Answers a ListToolsRequest with a page of a ListToolsResult, less what the client's revision has no place for. */
function listTools(call: ServerCall): object {
  return page(call, 'tools', call.server.features<ToolFeature>('tool'), (tool) =>
    toolForRevision(definitionOf(tool), call.peer.revision),
  );
}

/** A tool's definition, less the output schema or annotations that a revision has no place for. */
export function toolForRevision(definition: Tool, revision: Revision): object {
  return {
    ...definition,
    outputSchema: allowsStructured(revision, definition.outputSchema?.type === 'object')
      ? definition.outputSchema
      : undefined,
    annotations: revision.lacks.fields.includes('toolAnnotations') ? undefined : definition.annotations,
  };
}

/** Answers a CallToolRequest: finds the tool, checks the arguments against its input schema, and runs it. */
function callTool(call: ServerCall): MaybePromise<object> {
  const tool = featureNamed<ToolFeature>(call, 'tool', call.params.name);
  const args = call.params.arguments ?? {};
  expectParam(isObject(args), 'arguments', 'an object');
  const { input, output } = preparedForCall(tool, call.server);
  return after(input.check(args), (checked) => runHandler(tool, output, checked, call));
}

function runHandler(
  tool: ToolFeature,
  output: Checker | undefined,
  { value, issues }: Checked,
  call: ServerCall,
): MaybePromise<object> {
  if (issues.length > 0) {
    const message = `Invalid arguments for ${tool.key}: ${issues.join('; ')}`;
    // Newer revisions make this a result, so that the model reads it and can correct its arguments.
    if (call.peer.revision.badArgumentsAreResults) return errorResult(message);
    throw new RpcError(INVALID_PARAMS, message);
  }
  let outcome: unknown;
  try {
    outcome = tool.handler(value as never, call);
  } catch (error) {
    return toErrorResult(error, call);
  }
  if (!isPromise(outcome)) return toCallToolResult(outcome, output, call);
  return Promise.resolve(outcome).then(
    (settled) => toCallToolResult(settled, output, call),
    (error: unknown) => toErrorResult(error, call),
  );
}

const errorResult = (text: string): CallToolResult => ({ content: [{ type: 'text', text }], isError: true });

/** Makes what a handler threw into a tool execution error. An `RpcError` is thrown on, to become a protocol error. */
export function toErrorResult(error: unknown, call: ServerCall): CallToolResult {
  if (isDeliberate(error) || call.cancelled) throw error;
  call.server.report(error);
  return errorResult(messageOf(error));
}

/** Makes what a handler returned into a CallToolResult. A mistake here is the server's own, and so an internal error. */
export function toCallToolResult(
  outcome: unknown,
  outputChecker: Checker | undefined,
  call: ServerCall,
): MaybePromise<object> {
  // The commonest outcome is the same on every revision.
  if (typeof outcome === 'string' && !outputChecker) return { content: [{ type: 'text', text: outcome }] };
  if (isInterim(outcome) && !('structuredContent' in outcome)) return outcome;
  const result = asResult(outcome);
  const blocks = [result.content ?? []].flat();
  // `isError` belongs to the result, but on a block it can only mean the same.
  const isError = result.isError ?? blocks.find((block) => (block as JsonObject | null)?.isError);
  const { revision } = call.peer;
  // The output schema describes a success, so a result with `isError` is not held to it.
  const output = isError ? undefined : outputChecker;
  const returned = { value: result.structuredContent, issues: [] };

  return after(output ? output.check(returned.value) : returned, ({ value, issues }: Checked) => {
    if (output && (value === undefined || issues.length > 0)) {
      const problem =
        returned.value === undefined
          ? 'a tool with an "output" schema must return { structuredContent }'
          : `it does not fit its schema: ${issues.join('; ')}`;
      throw new TypeError(`Invalid structuredContent for ${call.params.name as string}: ${problem}`);
    }
    const content = blocks.map((block) => toContentBlock(block, revision));
    const isCarried = allowsStructured(revision, isObject(value));
    // For clients and revisions that read only `content`, the same data goes along as text.
    if (value !== undefined && (content.length === 0 || !isCarried)) {
      const text = JSON.stringify(value);
      if (!content.some((block) => saysTheSame(block, text))) content.push(toContentBlock(text, revision));
    }
    return {
      ...result,
      content,
      structuredContent: isCarried ? value : undefined,
      isError: isError === undefined ? undefined : Boolean(isError),
    };
  });
}

/** Tells a whole result from its content alone. A block that also has a result's members is taken apart. */
function asResult(outcome: unknown): JsonObject {
  if (!isObject(outcome) || !('content' in outcome || 'structuredContent' in outcome || 'isError' in outcome)) {
    return { content: outcome };
  }
  // A model reads only `content`, so a reason that is given under another name would never reach it.
  const reason = outcome.isError && !outcome.content && (outcome.message ?? outcome.error);
  if (reason && outcome.text === undefined) return { ...outcome, content: messageOf(reason) };
  if (outcome.content || !(requiredStringsOf(outcome.type) || typeof outcome.text === 'string')) return outcome;
  const { structuredContent, isError, ...block } = outcome;
  return { content: { type: 'text', ...block }, structuredContent, isError };
}

/** Whether a block is this JSON already, however it is indented. */
const saysTheSame = (block: ContentBlock, json: string): boolean =>
  block.type === 'text' && block.text.replace(/\s/g, '') === json.replace(/\s/g, '');

/** Whether a revision has a place for this structured output: the oldest have none, and some take only objects. */
const allowsStructured = ({ structured }: Revision, isAnObject: boolean): boolean =>
  structured === 'anything' || (structured === 'objects' && isAnObject);
