// For a server that passes on what another server said, as a gateway does. The two links may speak different revisions,
// so what arrives on one is fitted to the caller on the other, by the rules that a handler's own outcome goes through.
// https://modelcontextprotocol.io/specification/2026-07-28/basic/versioning#protocol-version-negotiation
import { uniqueText } from '../jsonrpc/clock.ts';
import { INTERNAL_ERROR, INVALID_PARAMS, METHOD_NOT_FOUND, RpcError } from '../jsonrpc/errors.ts';
import { encode, isObject, type JsonObject } from '../jsonrpc/messages.ts';
import { type InputRequest, type SamplingRequest, undeclaredCapability } from '../protocol/questions.ts';
import {
  HEADER_MISMATCH,
  LOG_LEVELS,
  NEWEST_HANDSHAKE,
  type Revision,
  type RevisionName,
  revisionNamed,
  UNSUPPORTED_VERSION,
  URL_ELICITATION_REQUIRED,
} from '../protocol/revisions.ts';
import type { LogMessage, Prompt, PromptMessage, Tool } from '../protocol/types.ts';
import { formForRevision, samplingForRevision } from './asking/questions.ts';
import { missingCapability } from './asking/round.ts';
import type { Call, ServerCall } from './call.ts';
import { completion } from './complete.ts';
import { toContentBlock } from './content.ts';
import { page } from './page.ts';
import { PagedList } from './paged-list.ts';
import { promptForRevision } from './prompt.ts';
import type { Feature } from './server.ts';
import { toCallToolResult, toolForRevision } from './tool.ts';

/** Whether a revision opens with `initialize`, so that its connections have state and its servers send requests. */
export const hasHandshake = (revision: RevisionName): boolean => revisionNamed(revision)?.handshake === true;

/** Declares the `completions` capability for a server that has no completers among its own features. */
export const noCompletions: Feature = { type: 'completion', capabilityHandlers: [completion] };

/** Fits another server's result to the caller's revision. Give a list whole: it is cut to the page that was asked for. */
export function resultForCaller(given: Call, result: JsonObject): JsonObject {
  const call = given as ServerCall;
  const { revision } = call.peer;
  const pageOf = <T extends object>(field: string, identifier: string, fit?: (entry: T, to: Revision) => object) => {
    const entries = new PagedList<T>();
    for (const entry of result[field] as JsonObject[]) {
      const key = String(entry[identifier]);
      if (!entries.get(key)) entries.set(key, entry as T);
    }
    return page(call, field, entries, (entry) => fit?.(entry, revision) ?? entry);
  };
  switch (call.method) {
    case 'tools/call':
      // With no output schema to check, the outcome is never a promise.
      return toCallToolResult(result, undefined, call) as JsonObject;
    case 'prompts/get': {
      const fit = (message: PromptMessage) => ({ ...message, content: toContentBlock(message.content, revision) });
      return { ...result, messages: (result.messages as PromptMessage[]).map(fit) };
    }
    case 'tools/list':
      return pageOf<Tool>('tools', 'name', toolForRevision);
    case 'prompts/list':
      return pageOf<Prompt>('prompts', 'name', promptForRevision);
    case 'resources/list':
      return pageOf('resources', 'uri');
    case 'resources/templates/list':
      return pageOf('resourceTemplates', 'uriTemplate');
    default:
      return result;
  }
}

/**
 * Another server's error as one to throw to the caller, with its code, message and data. The code for a missing
 * resource becomes that of the caller's revision. A complaint about the other link becomes an internal error.
 * With no handshake -32042 is forbidden: it becomes a missing capability if the caller takes no URLs, or else internal.
 */
export function errorForCaller(call: Call, { code, message, data }: RpcError): RpcError {
  if (code === HEADER_MISMATCH || code === UNSUPPORTED_VERSION) return new RpcError(INTERNAL_ERROR, message);
  if (code === URL_ELICITATION_REQUIRED && !hasHandshake(call.revision)) {
    if (call.clientCapabilities.elicitation?.url) return new RpcError(INTERNAL_ERROR, message, data);
    return missingCapability('elicitation.url', call as ServerCall) as RpcError;
  }
  const isNotFound =
    call.method === 'resources/read' &&
    (code === NEWEST_HANDSHAKE.resourceNotFound || (code === INVALID_PARAMS && isObject(data) && 'uri' in data));
  return new RpcError(isNotFound ? (call as ServerCall).peer.revision.resourceNotFound : code, message, data);
}

/** The params of another server's question, fitted to the caller's revision. Throws if the caller cannot be asked it. */
export function questionForCaller(call: Call, method: string, params: JsonObject): JsonObject {
  const { peer, connection } = call as ServerCall;
  const { revision } = peer;
  const missing = undeclaredCapability({ method, params } as InputRequest, peer.capabilities, revision);
  if (missing) throw new RpcError(METHOD_NOT_FOUND, `The client did not declare the capability "${missing}"`);
  if (method === 'sampling/createMessage') return samplingForRevision(params as unknown as SamplingRequest, peer);
  if (params.mode === 'url') {
    // Only the revisions with a handshake give a URL elicitation an id.
    const elicitationId = params.elicitationId ?? uniqueText(connection.environment.timers);
    return { ...params, elicitationId: revision.handshake ? elicitationId : undefined };
  }
  if (method === 'roots/list' || !revision.lacks.fields.includes('elicitation.enum')) return params;
  return {
    ...params,
    mode: undefined,
    requestedSchema: formForRevision(params.requestedSchema as JsonObject, revision),
  };
}

/**
 * Passes on another server's notification: with the call while it runs, and afterwards by its connection, if that had
 * a handshake. A log message goes only to a caller that wants its level, and needs the feature `logging()`.
 */
export function notifyCaller(given: Call, method: string, params: JsonObject): void {
  const call = given as ServerCall;
  const { peer, connection, finished } = call;
  if (method === 'notifications/message') {
    const { level, data, logger } = params as unknown as LogMessage;
    if (LOG_LEVELS.indexOf(level) < (finished ? LOG_LEVELS.indexOf(peer.logLevel ?? 'info') : 0)) return;
    if (!finished) return call.log(level, data, logger);
  }
  if (!finished) call.notify(method, params);
  else if (peer.revision.handshake && !connection.ended) connection.environment.push?.(encode({ method, params }));
}
