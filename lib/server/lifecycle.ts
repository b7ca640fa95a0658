// Negotiation in both eras. A handshake only remembers what a stateless request carries, so both end in the same
// `Peer`, and nothing after this file needs to know which it was.
import { INVALID_PARAMS, INVALID_REQUEST, RpcError } from '../jsonrpc/errors.ts';
import { isObject, type Request } from '../jsonrpc/messages.ts';
import {
  LOG_LEVELS,
  META_CAPABILITIES,
  META_CLIENT,
  META_LOG_LEVEL,
  META_VERSION,
  NEWEST,
  NEWEST_HANDSHAKE,
  REVISIONS,
  revisionNamed,
  UNSUPPORTED_VERSION,
} from '../protocol/revisions.ts';
import type { Implementation, LogLevel } from '../protocol/types.ts';
import type { Exchange, Peer } from './call.ts';
import { listen } from './changes.ts';
import { expectParam, fitFields } from './fit.ts';
import type { Method } from './server.ts';

/** The methods that every server has, whatever its features. */
export const builtInMethods: ReadonlyMap<string, Method> = /* @__PURE__ */ new Map<string, Method>([
  ['initialize', initialize],
  ['server/discover', discover],
  ['ping', () => ({})],
  ['logging/setLevel', setLevel],
  ['subscriptions/listen', listen],
]);

/** Finds out who is asking. A request with its own `_meta` is judged alone, whatever came before it. */
export function peerOf({ method, params }: Request, remembered: Peer | undefined, isKnown: boolean): Peer {
  const meta = params._meta ?? undefined;
  expectParam(meta === undefined || isObject(meta), '_meta', 'an object');
  const requested = meta?.[META_VERSION];

  if (requested === undefined || requested === remembered?.revision.name) {
    if (remembered) return remembered;
    // These need no negotiation: two are allowed before it, and an unknown method is unknown on every revision.
    if (method === 'initialize' || method === 'ping' || !isKnown)
      return { revision: NEWEST_HANDSHAKE, capabilities: {} };
    throw new RpcError(INVALID_PARAMS, `Send initialize first, or put ${META_VERSION} in _meta`);
  }

  expectParam(typeof requested === 'string', META_VERSION, 'a string');
  const revision = requested === NEWEST.name ? NEWEST : revisionNamed(requested);
  if (!revision || revision.handshake) {
    const supported = REVISIONS.map(({ name }) => name).filter((name) => name !== requested);
    throw new RpcError(UNSUPPORTED_VERSION, 'Unsupported protocol version', { supported, requested });
  }
  const capabilities = meta?.[META_CAPABILITIES];
  const level = meta?.[META_LOG_LEVEL];
  expectParam(isObject(capabilities), META_CAPABILITIES, 'an object');
  const info = meta?.[META_CLIENT];
  return {
    revision,
    capabilities,
    info: info === undefined ? info : infoIn(info),
    logLevel: level === undefined ? level : levelIn(level),
  };
}

function initialize({ params, connection, server }: Exchange): object {
  const { protocolVersion, capabilities, clientInfo } = params;
  if (connection.peer) throw new RpcError(INVALID_REQUEST, 'Already initialized');
  expectParam(typeof protocolVersion === 'string', 'protocolVersion', 'a string');
  expectParam(isObject(capabilities), 'capabilities', 'an object');
  // To a version that we do not speak, we offer our newest. The client then takes it or leaves.
  const requested = revisionNamed(protocolVersion);
  const revision = requested?.handshake ? requested : NEWEST_HANDSHAKE;
  connection.peer = { revision, capabilities, info: infoIn(clientInfo), logLevel: 'info' };

  const offered = fitFields(server.capabilities, revision);
  // Without a way to reach the client between requests, promise no notifications.
  for (const list of ['tools', 'prompts', 'resources'] as const) {
    if (offered[list] && !connection.environment.push) offered[list] = {};
  }
  const { instructions } = server.options;
  return {
    protocolVersion: revision.name,
    capabilities: offered,
    serverInfo: fitFields(server.info, revision),
    instructions,
  };
}

function discover({ server }: Exchange): object {
  const { instructions, cache } = server.options;
  return {
    supportedVersions: REVISIONS.map(({ name }) => name),
    capabilities: server.capabilities,
    instructions,
    ...cache,
  };
}

function setLevel({ params, peer }: Exchange): object {
  peer.logLevel = levelIn(params.level);
  return {};
}

function levelIn(level: unknown): LogLevel {
  expectParam(LOG_LEVELS.includes(level as LogLevel), 'the log level', 'one of debug to emergency');
  return level as LogLevel;
}

function infoIn(info: unknown): Implementation {
  expectParam(isObject(info) && typeof info.name === 'string', 'clientInfo', 'an object with a name');
  return info as unknown as Implementation;
}
