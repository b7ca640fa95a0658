// A server can ask a client for three things: the user's input (elicitation), a model's answer (sampling), and the
// folders to work in (roots). After a handshake it sends each as a request of its own. On 2026-07-28 it answers the
// client's request with an `InputRequiredResult`, and the client sends that request again with the answers. Questions
// and answers are the same objects either way, and this file has their shapes and rules.
// https://modelcontextprotocol.io/specification/2026-07-28/basic/patterns/mrtr#core-types
import { isObject, type JsonObject } from '../jsonrpc/messages.ts';
import type { Revision } from './revisions.ts';
import type {
  ClientCapabilities,
  ContentBlock,
  AudioContent,
  ImageContent,
  Role,
  TextContent,
  Tool,
  WithMeta,
} from './types.ts';

/** A question for the client, or `ServerRequest`: an elicitation, a `CreateMessageRequest` or a `ListRootsRequest`. */
export interface InputRequest {
  method: 'elicitation/create' | 'sampling/createMessage' | 'roots/list';
  /** As they came or will go. `questionProblem` tells whether they suit the method. */
  params: JsonObject;
}

/** Stands in for a result until the client has answered some questions. */
export interface InputRequiredResult extends WithMeta {
  resultType: 'input_required';
  /** The spec's `InputRequests`, under keys of the server's choosing. The retry has `InputResponses` under the same. */
  inputRequests?: Record<string, InputRequest>;
  /** What the server needs in order to go on. The client sends it back unread. */
  requestState?: string;
}

// Elicitation: https://modelcontextprotocol.io/specification/2026-07-28/client/elicitation

/** A form: a flat object of strings, numbers, booleans and choices. */
export interface FormSchema {
  type: 'object';
  /**
   * Each is a `PrimitiveSchemaDefinition`: a `StringSchema`, a `NumberSchema`, a `BooleanSchema`, or an `EnumSchema` of
   * one choice (`SingleSelectEnumSchema`, `LegacyTitledEnumSchema`) or several (`MultiSelectEnumSchema`).
   */
  properties: Record<string, JsonObject>;
  required?: readonly string[];
}

/** Form mode: asks the user to fill in a form. */
export interface ElicitRequestFormParams extends WithMeta {
  mode?: 'form';
  message: string;
  requestedSchema: FormSchema;
}

/** URL mode: asks the user to visit a URL, for something that must not pass through the client. */
export interface ElicitRequestURLParams extends WithMeta {
  mode: 'url';
  message: string;
  url: string;
  /** Only on 2025-11-25, where an `ElicitationCompleteNotification` may name it later. */
  elicitationId?: string;
}

/** The params of `elicitation/create`. */
export type ElicitRequestParams = ElicitRequestFormParams | ElicitRequestURLParams;

/** What the user did: submitted, said no, or dismissed the question. */
export interface ElicitResult extends WithMeta {
  action: 'accept' | 'decline' | 'cancel';
  content?: Record<string, string | number | boolean | string[]>;
}

// Sampling: https://modelcontextprotocol.io/specification/2026-07-28/client/sampling

/** A model's call of a tool. */
export type ToolUseContent = { type: 'tool_use'; id: string; name: string; input: JsonObject };

/** What that call returned, for the model's next turn. */
export type ToolResultContent = {
  type: 'tool_result';
  toolUseId: string;
  content: ContentBlock[];
  structuredContent?: unknown;
  isError?: boolean;
};

/** One piece of a message to or from a model. */
export type SamplingMessageContentBlock =
  | TextContent
  | ImageContent
  | AudioContent
  | ToolUseContent
  | ToolResultContent;

/** One turn of a conversation with a model. */
export interface SamplingMessage extends WithMeta {
  role: Role;
  content: SamplingMessageContentBlock | SamplingMessageContentBlock[];
}

/** What the server would like in a model. The client chooses. Each priority is from 0 to 1. */
export type ModelPreferences = {
  /** Each `ModelHint` is a part of a model's name, the most wanted first. */
  hints?: { name?: string }[];
  costPriority?: number;
  speedPriority?: number;
  intelligencePriority?: number;
};

/** Whether the model may, must or must not call a tool. */
export type ToolChoice = { mode?: 'auto' | 'required' | 'none' };

/** Asks the client's model to go on with a conversation. */
export interface CreateMessageRequest {
  method: 'sampling/createMessage';
  params: CreateMessageRequestParams;
}

/** The conversation so far, and how the model is to go on with it. */
export interface CreateMessageRequestParams extends WithMeta {
  messages: SamplingMessage[];
  maxTokens: number;
  systemPrompt?: string;
  temperature?: number;
  stopSequences?: string[];
  tools?: Tool[];
  toolChoice?: ToolChoice;
  modelPreferences?: ModelPreferences;
  includeContext?: 'none' | 'thisServer' | 'allServers';
  metadata?: JsonObject;
}

/** The model's turn. */
export interface CreateMessageResult extends SamplingMessage {
  model: string;
  /** Such as `endTurn`, `maxTokens` or `toolUse`. */
  stopReason?: string;
}

// Roots: https://modelcontextprotocol.io/specification/2026-07-28/client/roots

/** A folder or file that the client wants the server to work within. */
export interface Root extends WithMeta {
  /** A `file://` URI. */
  uri: string;
  name?: string;
}

/** The client's answer to `roots/list`. */
export interface ListRootsResult extends WithMeta {
  roots: Root[];
}

// Shorter names for the same types

/** Another name for `InputRequest`. */
export type Question = InputRequest;

/** Another name for `ElicitRequestParams`. In the spec, `ElicitRequest` is the whole request, with its `method`. */
export type ElicitRequest = ElicitRequestParams;

/** Another name for `CreateMessageRequestParams`. */
export type SamplingRequest = CreateMessageRequestParams;

/** Another name for `CreateMessageResult`. */
export type SamplingResult = CreateMessageResult;

/** Another name for `SamplingMessageContentBlock`. */
export type SamplingContent = SamplingMessageContentBlock;

// Rules

/**
 * Why a question is malformed, if it is. Both halves check: the server before it asks, the client before it answers.
 */
export function questionProblem({ method, params }: InputRequest): string | undefined {
  if (method === 'roots/list') return undefined;
  if (method === 'elicitation/create') {
    const { mode = 'form', message, url, requestedSchema: form } = params;
    const isForm =
      mode === 'form' && isObject(form) && isObject(form.properties) && Object.values(form.properties).every(isObject);
    const isUrl = mode === 'url' && typeof url === 'string' && /^[a-z][a-z\d+.-]*:\S+$/i.test(url);
    if (typeof message === 'string' && (isForm || isUrl)) return undefined;
    return 'Elicitation needs a message, and a requestedSchema or an absolute url';
  }
  const { messages, maxTokens } = params;
  if (!Array.isArray(messages) || !Number.isInteger(maxTokens)) return 'Sampling needs messages and maxTokens';
  const unbalanced = 'Each tool_use needs its tool_result in the next message, which holds nothing else';
  // The ids of the previous message's tool calls, each of which this message must answer.
  let unanswered = new Set<unknown>();
  for (const blocks of messages.map(blocksOf)) {
    if (!blocks.every(isObject)) return 'The content of a sampling message must be one or more content blocks';
    const results = blocks.filter(({ type }) => type === 'tool_result');
    if (results.length > 0 && results.length < blocks.length) return unbalanced;
    if (!results.every(({ toolUseId }) => unanswered.delete(toolUseId)) || unanswered.size > 0) return unbalanced;
    unanswered = new Set(blocks.filter(({ type }) => type === 'tool_use').map(({ id }) => id));
  }
  return unanswered.size > 0 ? unbalanced : undefined;
}

const blocksOf = (message: unknown): unknown[] => [isObject(message) ? message.content : undefined].flat();

/** The capability that a question needs and the client lacks, such as `sampling.tools`, if there is one. */
export function undeclaredCapability(
  { method, params }: InputRequest,
  declared: ClientCapabilities,
  { lacks }: Revision,
): string | undefined {
  const { elicitation, sampling, roots } = declared;
  if (method === 'roots/list') return roots ? undefined : 'roots';
  if (method === 'sampling/createMessage') {
    const usesTools = params.tools !== undefined || params.toolChoice !== undefined;
    if (usesTools && (!sampling?.tools || lacks.capabilities.includes('sampling.tools'))) return 'sampling.tools';
    const isToolUse = (block: unknown) => isObject(block) && block.type === 'tool_use';
    if (lacks.capabilities.includes('sampling.tools') && [params.messages].flat().flatMap(blocksOf).some(isToolUse))
      return 'sampling.tools';
    return sampling ? undefined : 'sampling';
  }
  if (params.mode === 'url')
    return elicitation?.url && !lacks.capabilities.includes('elicitation.url') ? undefined : 'elicitation.url';
  if (!elicitation || lacks.capabilities.includes('elicitation')) return 'elicitation';
  // An empty `elicitation` means forms, as it did before there were modes.
  return elicitation.url && !elicitation.form ? 'elicitation.form' : undefined;
}

/** An accepted form's content, with the default of each field that the user left alone. */
export function withDefaults({ properties }: FormSchema, content: unknown): unknown {
  const defaults = Object.entries(properties).filter(([, field]) => field?.default !== undefined);
  const given = content ?? {};
  if (!isObject(given)) return given;
  const filled = Object.entries(given).filter(([, value]) => value !== undefined);
  return Object.fromEntries([...defaults.map(([name, field]) => [name, field.default]), ...filled]);
}

/**
 * What each answer must look like. Both halves check it. It is a JSON Schema as the validator keeps one, so that it
 * need not be read first: keywords are in the order of evaluation, and a `pattern` is a `RegExp`. A test holds that.
 */
export function answerSchema(method: InputRequest['method']): JsonObject {
  const string = { type: 'string' };
  const object = (properties: JsonObject, ...required: string[]) => ({ type: 'object', required, properties });
  if (method === 'elicitation/create') {
    return object(
      { action: { enum: ['accept', 'decline', 'cancel'] }, content: { type: ['object', 'null'] } },
      'action',
    );
  }
  if (method === 'roots/list')
    return object(
      { roots: { type: 'array', items: object({ uri: { ...string, pattern: /^file:\/\// } }, 'uri') } },
      'roots',
    );
  const block = object({ type: string, text: string, data: string, input: { type: 'object' } }, 'type');
  const content = { ...block, type: ['object', 'array'], items: block };
  return object({ role: { enum: ['user', 'assistant'] }, content, model: string }, 'role', 'content', 'model');
}
