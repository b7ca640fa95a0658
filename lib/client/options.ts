// What a user can tell a client: once for the connection, and for each request.
import type { JsonObject, MessageLimits } from '../jsonrpc/messages.ts';
import type { MaybePromise, Signal } from '../jsonrpc/platform.ts';
import type { ElicitRequest, ElicitResult, Root, SamplingRequest, SamplingResult } from '../protocol/questions.ts';
import type { RevisionName } from '../protocol/revisions.ts';
import type { ClientCapabilities, Implementation, LogLevel, LogMessage, Progress } from '../protocol/types.ts';
import type { Session } from './session.ts';

/** Who the client is, and how it behaves. */
export interface ClientOptions extends Implementation, MessageLimits {
  /** Speak only this revision. Default: the newest that the server speaks. */
  revision?: RevisionName;
  /** Asks the user for the server. Giving it declares forms; fields that it leaves out get their defaults. */
  elicit?: (request: ElicitRequest, asking: Asking) => MaybePromise<ElicitResult>;
  /** Asks a model for the server. */
  sample?: (request: SamplingRequest, asking: Asking) => MaybePromise<SamplingResult>;
  /** Tells the server which folders to work within. */
  roots?: (asking: Asking) => MaybePromise<readonly Root[]>;
  /** More to declare: `extensions`, or what a callback can do besides, as `elicitation.url` and `sampling.tools`. */
  capabilities?: ClientCapabilities;
  /** Lets a server run a call as a task: pass `followTasks` from `baremcp/tasks`. */
  tasks?: TaskSupport;
  /** Serves requests of the server's own methods, by name. Only handshake revisions have such requests. */
  methods?: Record<string, (params: JsonObject) => MaybePromise<object | void>>;
  /** Gets the server's log messages, from `logLevel` up. */
  onLog?: (message: LogMessage) => unknown;
  /** The least level to ask the server for. Default: `info` if there is an `onLog`. */
  logLevel?: LogLevel;
  /** Sees every notification from the server. */
  onNotification?: (method: string, params: JsonObject) => unknown;
  /** Sees faults that fail no call, such as noise on stdout or an error that answers no request. */
  onError?: (error: Error) => void;
  /** Sees every message as text, before it is sent or decoded. */
  onWire?: (from: 'client' | 'server', text: string) => void;
  /** Gives up connecting when it aborts. */
  signal?: Signal;
  /** How long to wait for each answer. Default: 60,000. */
  timeoutMs?: number;
  /** How long to wait for `server/discover` before also trying `initialize`. Default: 3,000. */
  probeMs?: number;
  /** The requests that may be unanswered at once. Default: 20,000. */
  maxInFlight?: number;
  /** The pages of one list that are followed. Default: 1,000. */
  maxPages?: number;
  /** The times that one call may be sent back for input. Default: 32. */
  maxRounds?: number;
  /** The characters of JSON that are cached, past which the oldest results go. 0 caches nothing. Default: 16,777,216. */
  maxCacheBytes?: number;
}

/** The type of `followTasks`. */
export interface TaskSupport {
  readonly extension: string;
  /** @internal Resolves to the result of the call for which a task was created. */
  follow(session: Session, created: JsonObject, options: RequestOptions): Promise<JsonObject>;
}

/** What a callback that answers a question is given besides. */
export interface Asking {
  /** Runs `listener` if the answer is no longer wanted, so that a dialog can close; at once if that is so already. */
  readonly onCancel: (listener: () => void) => void;
}

/** Options for one request. */
export interface RequestOptions {
  /** Cancels the request when it aborts. */
  signal?: Signal;
  timeoutMs?: number;
  /** Asks the server for progress, and gets it. */
  onProgress?: (progress: Progress) => void;
  /** Sent as `_meta`, such as `traceparent`. */
  meta?: JsonObject;
  /** Asks the server even if a cached result is still good. */
  fresh?: boolean;
}
