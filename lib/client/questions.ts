// A server can ask a client three things: an `ElicitRequest` asks the user, a `CreateMessageRequest` asks a model, and
// a `ListRootsRequest` asks which folders to work in. After a handshake each is a request of the server's. With none,
// they come as the `InputRequests` of a result. Either way the client checks that it declared the capability, runs the
// user's callback, and checks the answer before it goes out.
// https://modelcontextprotocol.io/specification/2026-07-28/client/elicitation
// https://modelcontextprotocol.io/specification/2026-07-28/client/sampling
// https://modelcontextprotocol.io/specification/2026-07-28/client/roots
import {
  INVALID_PARAMS,
  LimitError,
  METHOD_NOT_FOUND,
  messageOf,
  ProtocolError,
  RpcError,
  TimeoutError,
} from '../jsonrpc/errors.ts';
import { isObject, type JsonObject } from '../jsonrpc/messages.ts';
import {
  answerSchema,
  type CreateMessageRequestParams,
  type CreateMessageResult,
  type ElicitRequestParams,
  type ElicitResult,
  type InputRequest,
  questionProblem,
  undeclaredCapability,
  withDefaults,
} from '../protocol/questions.ts';
import type { Revision } from '../protocol/revisions.ts';
import type { ClientCapabilities } from '../protocol/types.ts';
import { compileSchema, validate } from '../schema/compile.ts';
import { cancellation } from './callbacks.ts';
import { clientCapabilities } from './capabilities.ts';
import type { ClientConnection } from './connection.ts';
import { type Asking, type ClientOptions, type RequestOptions, withCallbacks } from './options.ts';
import { withTimeout } from './signals.ts';

const METHODS = ['elicitation/create', 'sampling/createMessage', 'roots/list'] as const;

/** The server asked what it may not, as against a failure of the user's callback. */
class InvalidQuestionError extends RpcError {}

/** Serves the questions that come as requests. Our own timeouts pause meanwhile, since the server waits for us. */
export function serveQuestions(connection: ClientConnection): void {
  for (const method of METHODS) {
    connection.incoming.serverRequests.handle(method, (params, asking, task) =>
      connection.timeouts.whilePaused(() =>
        answerInTime(connection, { method, params }, asking, task ? task.callbacks : connection.soleCallbacks),
      ),
    );
  }
}

/** Answers `InputRequests`, all at once, and resolves to the `InputResponses` under the same keys. */
export async function answerInputRequests(
  connection: ClientConnection,
  inputRequests: unknown,
  { signal, callbacks }: RequestOptions,
): Promise<JsonObject> {
  if (!isObject(inputRequests)) throw new ProtocolError('the inputRequests of the server are not an object');
  const { maxInFlight } = connection.settings;
  if (Object.keys(inputRequests).length > maxInFlight) {
    throw new LimitError(`the server asks more questions at once than maxInFlight (${maxInFlight})`);
  }
  const { onCancel, cancel } = cancellation(connection.faults);
  const answerEntry = async ([key, inputRequest]: [string, unknown]) => [
    key,
    await answerInTime(connection, asInputRequest(key, inputRequest), { onCancel }, callbacks),
  ];
  try {
    const answers = await connection.waitFor(signal, () => Promise.all(Object.entries(inputRequests).map(answerEntry)));
    return Object.fromEntries(answers);
  } catch (error) {
    cancel();
    if (!(error instanceof InvalidQuestionError)) throw error;
    throw new ProtocolError(`the server asked what it may not. ${error.message}`);
  }
}

function asInputRequest(key: string, inputRequest: unknown): InputRequest {
  const { method, params = {} }: JsonObject = isObject(inputRequest) ? inputRequest : {};
  const known = METHODS.find((name) => name === method);
  if (!known || !isObject(params)) throw new ProtocolError(`the server's question "${key}" is of no known kind`);
  return { method: known, params };
}

/** A callback may never settle, or ignore its cancellation. That must not hold a call, or keep our timeouts paused. */
async function answerInTime(
  connection: ClientConnection,
  question: InputRequest,
  asking: Asking,
  callbacks: RequestOptions['callbacks'],
): Promise<JsonObject> {
  const { settings, faults, transport } = connection;
  const { onCancel, cancel } = cancellation(faults);
  asking.onCancel(cancel);
  const cancelled = new Promise<JsonObject>((resolve) => onCancel(() => resolve({})));
  const work = Promise.race([
    answer(withCallbacks(settings.options, callbacks), connection.revision, question, { onCancel }),
    cancelled,
  ]);
  const failure = `this client did not answer ${question.method}`;
  try {
    return await withTimeout(work, failure, settings.questionTimeoutMs, transport.timers, 'questionTimeoutMs');
  } catch (error) {
    if (error instanceof TimeoutError) cancel();
    throw error;
  }
}

/** Resolves to an `ElicitResult`, a `CreateMessageResult` or a `ListRootsResult`. */
async function answer(
  options: ClientOptions,
  revision: Revision,
  question: InputRequest,
  asking: Asking,
): Promise<JsonObject> {
  const { method, params } = question;
  const declared = clientCapabilities(options, revision);
  const missing = undeclaredCapability(question, declared, revision);
  if (missing) {
    // With no such capability at all, the method is unknown here. With only a flag missing, its params are wrong.
    const code = declared[missing.split('.')[0] as keyof ClientCapabilities] ? INVALID_PARAMS : METHOD_NOT_FOUND;
    throw new InvalidQuestionError(code, `This client did not declare the capability "${missing}"`);
  }

  const fault = questionProblem(question);
  if (fault) throw new InvalidQuestionError(INVALID_PARAMS, fault);

  let result: unknown;
  if (method === 'roots/list') result = { roots: await options.roots?.(asking) };
  else if (method === 'elicitation/create') result = await elicit(options, params, asking);
  else
    result = sampleForRevision(
      await options.sample?.(params as unknown as CreateMessageRequestParams, asking),
      revision,
    );
  expectValid(validate(answerSchema(method), result), method);
  return result as JsonObject;
}

/** Only an accepted form has `content`, in which the fields that the user left out get their defaults. */
async function elicit(options: ClientOptions, params: JsonObject, asking: Asking): Promise<ElicitResult | undefined> {
  const request = params as unknown as ElicitRequestParams;
  const validate = request.mode === 'url' ? undefined : compileForm({ ...request.requestedSchema });
  const result = await options.elicit?.(request, asking);
  if (request.mode === 'url' || result?.action !== 'accept') return result && { ...result, content: undefined };
  const content = withDefaults(request.requestedSchema, result.content) as ElicitResult['content'];
  expectValid(validate?.(content) ?? [], 'the form');
  return { ...result, content };
}

/** On a revision with no tools in sampling, a model's answer is one block. Several blocks of text are joined. */
function sampleForRevision(
  result: CreateMessageResult | undefined,
  { lacks, name }: Revision,
): CreateMessageResult | undefined {
  if (!Array.isArray(result?.content) || !lacks.capabilities.includes('sampling.tools')) return result;
  const [first, ...rest] = result.content;
  if (first && rest.length === 0) return { ...result, content: first };
  const texts = result.content.map((block) => {
    if (block.type === 'text') return block.text;
    throw new TypeError(`on MCP ${name} a model's answer is one block, or only text`);
  });
  return { ...result, content: { type: 'text', text: texts.join('\n') } };
}

function compileForm(form: JsonObject): (value: unknown) => string[] {
  try {
    return compileSchema(form);
  } catch (error) {
    throw new InvalidQuestionError(INVALID_PARAMS, messageOf(error));
  }
}

function expectValid(issues: string[], what: string): void {
  if (issues.length > 0) throw new TypeError(`this client's answer to ${what} is invalid: ${issues.join('; ')}`);
}
