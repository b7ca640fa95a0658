// MCP's data, as the newest revision has it. Handlers and callers see only this model: what an older revision
// lacks is taken out on the way to the wire.
import type { JsonObject } from '../jsonrpc/messages.ts';
import type { LOG_LEVELS } from './revisions.ts';

/** Carries `_meta`: data for the other program, which is passed through untouched. */
export interface WithMeta {
  _meta?: JsonObject;
}

/** An image that stands for a server, tool, resource or prompt. */
export interface Icon {
  src: string;
  mimeType?: string;
  sizes?: readonly string[];
  theme?: 'light' | 'dark';
}

/** How a thing is shown to people and models. */
export interface Described extends WithMeta {
  title?: string;
  description?: string;
  icons?: readonly Icon[];
}

/** Who a client or server says that it is. */
export interface Implementation extends Omit<Described, '_meta'> {
  name: string;
  version: string;
  websiteUrl?: string;
}

interface Extensible {
  extensions?: Record<string, JsonObject>;
  experimental?: Record<string, JsonObject>;
}

/** What a server offers. A client may use nothing else. */
export interface ServerCapabilities extends Extensible {
  tools?: { listChanged?: boolean };
  prompts?: { listChanged?: boolean };
  resources?: { listChanged?: boolean; subscribe?: boolean };
  completions?: JsonObject;
  logging?: JsonObject;
}

/** What a client can be asked. A server may ask nothing else. */
export interface ClientCapabilities extends Extensible {
  elicitation?: { form?: JsonObject; url?: JsonObject };
  sampling?: { tools?: JsonObject; context?: JsonObject };
  roots?: { listChanged?: boolean };
}

/** For how long, and by whom, a result may be reused. */
export interface CacheHints {
  ttlMs?: number;
  cacheScope?: 'public' | 'private';
}

/** The severity of a log message. */
export type LogLevel = (typeof LOG_LEVELS)[number];

/** A server's log message. */
export interface LogMessage {
  level: LogLevel;
  data: unknown;
  logger?: string;
}

/** How far a call has come. */
export interface Progress {
  progress: number;
  total?: number;
  message?: string;
}

// Content

export type Role = 'user' | 'assistant';

/** Whom a piece of content is for, and how much it matters, from 0 to 1. */
export interface Annotations {
  audience?: readonly Role[];
  priority?: number;
  lastModified?: string;
}

interface Block<Type> extends WithMeta {
  type: Type;
  annotations?: Annotations;
}

export type TextContent = Block<'text'> & { text: string };

/** An image or a sound, in base64. */
export type MediaContent = (Block<'image'> | Block<'audio'>) & { data: string; mimeType: string };

/** One piece of a tool's result or a prompt's message. */
export type Content =
  | TextContent
  | MediaContent
  | (Block<'resource_link'> & Resource)
  | (Block<'resource'> & { resource: ResourceContents });

// Tools

/** A tool, as `tools/list` describes it. */
export interface Tool extends Described {
  name: string;
  inputSchema: JsonObject;
  outputSchema?: JsonObject;
  annotations?: ToolAnnotations;
}

/** What a server claims of its own tool. Believe it only as far as you trust the server. */
export interface ToolAnnotations {
  title?: string;
  readOnlyHint?: boolean;
  destructiveHint?: boolean;
  idempotentHint?: boolean;
  openWorldHint?: boolean;
}

/** What a tool answers. A failure of the tool itself is a result too, so that the model can read it. */
export interface ToolResult<Structured = unknown> extends WithMeta {
  content: Content[];
  structuredContent?: Structured;
  isError?: boolean;
}

// Resources

/** A resource, as `resources/list` describes it. */
export interface Resource extends Described {
  uri: string;
  name: string;
  mimeType?: string;
  size?: number;
  annotations?: Annotations;
}

/** A family of resources whose URIs follow an RFC 6570 template. */
export interface ResourceTemplate extends Omit<Resource, 'uri' | 'size'> {
  uriTemplate: string;
}

/** Text, or bytes in base64. */
export type ResourceBody = { text: string } | { blob: string };

/** What a resource holds. */
export type ResourceContents = WithMeta & { uri: string; mimeType?: string } & ResourceBody;

/** What reading a resource answers. */
export interface ResourceResult extends WithMeta, CacheHints {
  contents: ResourceContents[];
}

// Prompts

/** A prompt, as `prompts/list` describes it. */
export interface Prompt extends Described {
  name: string;
  arguments?: readonly PromptArgument[];
}

/** A blank that the user fills in. Its value is always a string. */
export interface PromptArgument {
  name: string;
  title?: string;
  description?: string;
  required?: boolean;
}

/** One turn of a prompt. */
export interface PromptMessage {
  role: Role;
  content: Content;
}

/** A prompt with its arguments filled in. */
export interface PromptResult extends WithMeta {
  description?: string;
  messages: PromptMessage[];
}

/** Suggestions for an argument, the best first. */
export interface Completion {
  values: string[];
  total?: number;
  hasMore?: boolean;
}

// Changes

/** A list that has changed, or a resource whose contents have. */
export type Change = { list: 'tools' | 'prompts' | 'resources'; uri?: undefined } | { uri: string; list?: undefined };
