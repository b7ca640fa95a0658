// URL elicitation with an id, as 2025-11-25 has it. The user does something on a web page, out of the client's sight.
// The server sends the URL in a request (ElicitRequestURLParams), or refuses the call with an error that lists it
// (URLElicitationRequiredError). When the page is done, it may tell the client that was asked, and no other
// (ElicitationCompleteNotification). So each open id is remembered here, with the connection that was given it.
// https://modelcontextprotocol.io/specification/2025-11-25/client/elicitation#url-elicitation-required-error
import { RpcError } from '../../jsonrpc/errors.ts';
import { isObject } from '../../jsonrpc/messages.ts';
import {
  answerSchema,
  type ElicitResult,
  type InputRequiredResult,
  type Question,
  questionProblem,
  undeclaredCapability,
} from '../../protocol/questions.ts';
import { URL_ELICITATION_REQUIRED } from '../../protocol/revisions.ts';
import { validate } from '../../schema/compile.ts';
import type { Call, ConnectionContext, ServerCall, ServerContext } from '../call.ts';
import { expectArgument, refuseMistake } from '../mistakes.ts';
import type { Server } from '../server.ts';
import { notifyClient, requestClient } from './reach-client.ts';
import { missingCapability } from './round.ts';

/** A page for the user to visit. */
export interface UrlElicitation {
  /** Unique within the server, such as `crypto.randomUUID()`. Give it to `completeElicitation` when the page is done. */
  elicitationId: string;
  /** Tells the user why. */
  message: string;
  url: string;
}

/** The open ids of one connection. Past this, its oldest is forgotten. */
const MAX_OPEN_ELICITATIONS = 256;

const connectionsById = /* @__PURE__ */ new WeakMap<ServerContext, Map<string, ConnectionContext>>();
/** Oldest first. */
const idsByConnection = /* @__PURE__ */ new WeakMap<ConnectionContext, Set<string>>();

/**
 * Ends a call that cannot be served until the user has visited these pages; the client may then call again. Write
 * `return requireUrlElicitation(…)`: it throws the error -32042 on 2025-11-25, and returns `input_required` on
 * 2026-07-28. It throws an ordinary error if the client takes no URLs, or says that the user refused.
 */
export function requireUrlElicitation<Outcome = never>(call: Call, ...elicitations: UrlElicitation[]): Outcome {
  const owner = 'requireUrlElicitation()';
  const questions = questionsFor(owner, call, elicitations);
  const { peer, params, reply } = call as ServerCall;
  if (peer.revision.handshake) {
    remember(owner, call as ServerCall, elicitations);
    const data = { elicitations: questions.map((question) => question.params) };
    throw new RpcError(URL_ELICITATION_REQUIRED, elicitations.map(({ message }) => message).join(' '), data);
  }
  if (reply.ask) refuseMistake(owner, 'a task cannot be called again', 'call.elicitUrl() within interactive()');
  const inputRequests = Object.fromEntries(questions.map((question, index) => [`required-url-${index}`, question]));
  const answers = isObject(params.inputResponses) ? params.inputResponses : {};
  for (const key of Object.keys(inputRequests)) {
    const answer = answers[key];
    if (isObject(answer) && answer.action !== 'accept') throw new Error('The user did not agree to visit the URL');
  }
  return { resultType: 'input_required', inputRequests } satisfies InputRequiredResult as Outcome;
}

/**
 * Asks the user to visit a page while the call stays open, as `call.elicitUrl` does, but under an id of yours. Only
 * 2025-11-25 has that. `accept` means that the user agreed to go. `timeoutMs` defaults to ten minutes.
 */
export async function requestUrlElicitation(
  call: Call,
  elicitation: UrlElicitation,
  { timeoutMs = 600_000 }: { timeoutMs?: number } = {},
): Promise<Pick<ElicitResult, 'action'>> {
  const owner = 'requestUrlElicitation()';
  const [{ method, params }] = questionsFor(owner, call, [elicitation]) as [Question];
  const { peer, revision } = call as ServerCall;
  if (!peer.revision.handshake) {
    refuseMistake(
      owner,
      `on MCP ${revision} a server sends no requests`,
      'requireUrlElicitation() or call.elicitUrl()',
    );
  }
  remember(owner, call as ServerCall, [elicitation]);
  const answer = await requestClient(call, method, params, { timeoutMs });
  const issues = validate(answerSchema(method), answer);
  if (issues.length > 0) throw new Error(`Invalid answer to ${method}: ${issues.join('; ')}`);
  return { action: answer.action as ElicitResult['action'] };
}

/**
 * Tells the client that was given this id that the user has finished. Returns `false`, and sends nothing, if the id is
 * unknown or complete already, or its client cannot be reached: it has left, has no HTTP session, or is on 2026-07-28.
 */
export function completeElicitation(server: Server, elicitationId: string): boolean {
  const usage = 'completeElicitation(server, elicitationId)';
  expectArgument('completeElicitation()', 'the first argument', server, 'server', usage);
  expectArgument('completeElicitation()', 'the id', elicitationId, 'string', usage);
  const connection = connectionsById.get(server)?.get(elicitationId);
  if (!connection) return false;
  forget(connection, elicitationId);
  return notifyClient(connection, 'notifications/elicitation/complete', { elicitationId });
}

/** The elicitations as the client's revision has them. Throws if one is malformed, or the client takes no URLs. */
function questionsFor(owner: string, given: Call, elicitations: UrlElicitation[]): Question[] {
  const usage = '(call, { elicitationId, message, url })';
  const call = given as ServerCall;
  if (!call?.peer || !call.reply) refuseMistake(owner, 'the first argument is not a call', usage);
  if (elicitations.length === 0) refuseMistake(owner, 'no elicitation was given', usage);
  return elicitations.map((elicitation) => {
    expectArgument(owner, 'an elicitation', elicitation, 'object', usage);
    const { elicitationId, message, url } = elicitation;
    for (const [name, value] of Object.entries({ elicitationId, message, url })) {
      expectArgument(owner, `"${name}"`, value, 'string', usage);
    }
    const params = { mode: 'url', ...(call.peer.revision.handshake && { elicitationId }), message, url };
    const question: Question = { method: 'elicitation/create', params };
    if (questionProblem(question)) refuseMistake(owner, '"url" must be absolute, with no spaces', '"https://…"');
    const missing = undeclaredCapability(question, call.clientCapabilities, call.peer.revision);
    if (missing) throw missingCapability(missing, call);
    return question;
  });
}

function remember(owner: string, { server, connection }: ServerCall, elicitations: UrlElicitation[]): void {
  if (connection.ended || !connection.environment.push) return;
  const connections = connectionsById.get(server) ?? new Map<string, ConnectionContext>();
  connectionsById.set(server, connections);
  if (elicitations.some(({ elicitationId }) => (connections.get(elicitationId) ?? connection) !== connection)) {
    refuseMistake(owner, 'another client has that elicitationId', 'a unique one, such as crypto.randomUUID()');
  }
  const ids = idsByConnection.get(connection) ?? new Set<string>();
  if (!idsByConnection.has(connection)) connection.onEnd(() => ids.forEach((id) => forget(connection, id)));
  idsByConnection.set(connection, ids);
  for (const { elicitationId } of elicitations) {
    connections.set(elicitationId, connection);
    ids.add(elicitationId);
  }
  for (const oldest of ids) {
    if (ids.size <= MAX_OPEN_ELICITATIONS) break;
    forget(connection, oldest);
  }
}

function forget(connection: ConnectionContext, elicitationId: string): void {
  connectionsById.get(connection.server)?.delete(elicitationId);
  idsByConnection.get(connection)?.delete(elicitationId);
}
