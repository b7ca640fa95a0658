// Everything in which the five revisions differ, as one row of facts each. The two halves ask the row, and never
// compare dates.

/** A published revision of MCP. */
export type RevisionName = '2024-11-05' | '2025-03-26' | '2025-06-18' | '2025-11-25' | '2026-07-28';

export interface Revision {
  name: RevisionName;
  /**
   * Whether a connection opens with `initialize`. If not, each request carries its own `_meta`, each result has a
   * `resultType`, the server asks by answering `input_required`, and dropping an HTTP request cancels it.
   */
  handshake: boolean;
  /** Whether an array of messages must be accepted. */
  batches: boolean;
  /** The id of an error that answers no readable request: JSON-RPC's null, or left out. */
  unknownId: null | undefined;
  /** Methods, capabilities, content types and fields that other revisions have and this one does not. */
  lacks: readonly string[];
  /** What `structuredContent` may be. */
  structured: 'nothing' | 'objects' | 'anything';
  /** Whether arguments that fail a tool's schema give a result with `isError`, for the model to see, or -32602. */
  badArgumentsAreResults: boolean;
  /** The error code for a resource that does not exist. */
  resourceNotFound: number;
  /** Whether an event stream over HTTP may start with an empty event, and be closed early for the client to poll. */
  polling: boolean;
}

const NEW_IN_2026_07 = ['server/discover', 'subscriptions/listen'];
const NEW_IN_2025_11 = ['icons', 'elicitation.url', 'elicitation.enum', 'sampling.tools', ...NEW_IN_2026_07];
const NEW_IN_2025_06 = ['title', 'resource_link', 'elicitation', ...NEW_IN_2025_11];

// The first row is whole. Each later one is the row before it, and what that revision changed.
const NOVEMBER_2024: Revision = {
  name: '2024-11-05',
  handshake: true,
  batches: false,
  unknownId: null,
  lacks: ['audio', 'toolAnnotations', 'completions', ...NEW_IN_2025_06],
  structured: 'nothing',
  badArgumentsAreResults: false,
  resourceNotFound: -32002,
  polling: false,
};

/** What a client that names no revision in an HTTP header is taken to speak. */
export const MARCH_2025: Revision = { ...NOVEMBER_2024, name: '2025-03-26', batches: true, lacks: NEW_IN_2025_06 };

const JUNE_2025: Revision = {
  ...MARCH_2025,
  name: '2025-06-18',
  batches: false,
  lacks: NEW_IN_2025_11,
  structured: 'objects',
};

export const NEWEST_HANDSHAKE: Revision = {
  ...JUNE_2025,
  name: '2025-11-25',
  unknownId: undefined,
  lacks: NEW_IN_2026_07,
  badArgumentsAreResults: true,
  polling: true,
};

export const NEWEST: Revision = {
  ...NEWEST_HANDSHAKE,
  name: '2026-07-28',
  handshake: false,
  lacks: ['initialize', 'ping', 'logging/setLevel', 'resources/subscribe', 'resources/unsubscribe'],
  structured: 'anything',
  resourceNotFound: -32602,
  polling: false,
};

/** Newest first. */
export const REVISIONS: readonly Revision[] = [NEWEST, NEWEST_HANDSHAKE, JUNE_2025, MARCH_2025, NOVEMBER_2024];

export const REVISION_NAMES: readonly RevisionName[] = REVISIONS.map(({ name }) => name);

export const revisionNamed = (name: unknown): Revision | undefined => REVISIONS.find((row) => row.name === name);

// The keys in `_meta` that stand in for the handshake.
export const META_VERSION = 'io.modelcontextprotocol/protocolVersion';
export const META_CAPABILITIES = 'io.modelcontextprotocol/clientCapabilities';
export const META_CLIENT = 'io.modelcontextprotocol/clientInfo';
export const META_SERVER = 'io.modelcontextprotocol/serverInfo';
export const META_LOG_LEVEL = 'io.modelcontextprotocol/logLevel';
export const META_SUBSCRIPTION = 'io.modelcontextprotocol/subscriptionId';

// The error codes that MCP adds to those of JSON-RPC.
export const HEADER_MISMATCH = -32020;
export const MISSING_CAPABILITY = -32021;
export const UNSUPPORTED_VERSION = -32022;

/** From the least severe to the most. */
export const LOG_LEVELS = ['debug', 'info', 'notice', 'warning', 'error', 'critical', 'alert', 'emergency'] as const;

/** Whether the results of a method carry `ttlMs` and `cacheScope`, on a revision with no handshake. */
export const isCacheable = (method: string): boolean =>
  /^(server\/discover|resources\/read|(tools|prompts|resources|resources\/templates)\/list)$/.test(method);
