// baremcp/client: connect to a server over any transport. Needs only ECMAScript.
export { ClosedError, LimitError, ProtocolError, RpcError, TimeoutError } from '../jsonrpc/errors.ts';
export type { Timers } from '../jsonrpc/platform.ts';
export type { RevisionName } from '../protocol/revisions.ts';
export type {
  Content,
  Implementation,
  Progress,
  Prompt,
  PromptResult,
  Resource,
  ResourceContents,
  ResourceResult,
  ResourceTemplate,
  ServerCapabilities,
  Tool,
  ToolResult,
} from '../protocol/types.ts';
export { CapabilityError, type Client, connect } from './client.ts';
export type { ClientOptions, RequestOptions } from './options.ts';
export { type TextTransport, type Transport, textTransport } from './transport.ts';
