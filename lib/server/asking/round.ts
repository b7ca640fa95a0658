// One run of an interactive handler. It may ask three things: the user, by a form or a URL (ElicitRequest); the
// client's model (CreateMessageRequest); and which folders to work in (ListRootsRequest). Each needs a capability that
// the client has declared. A question that already has its answer resolves. Any other is noted as open and rejects.
// While one is open the handler's own outcome is ignored, so a `catch` in the handler cannot lose the question.
// https://modelcontextprotocol.io/specification/2026-07-28/client/elicitation
// https://modelcontextprotocol.io/specification/2026-07-28/client/sampling
// https://modelcontextprotocol.io/specification/2026-07-28/client/roots
import { ClosedError, INVALID_PARAMS, RpcError } from '../../jsonrpc/errors.ts';
import type { JsonObject } from '../../jsonrpc/messages.ts';
import type { MaybePromise } from '../../jsonrpc/platform.ts';
import {
  answerSchema,
  type ElicitResult,
  undeclaredCapability,
  type Question,
  questionProblem,
  type Root,
  type SamplingRequest,
  type SamplingResult,
  withDefaults,
} from '../../protocol/questions.ts';
import { MISSING_CAPABILITY } from '../../protocol/revisions.ts';
import { checkerFor, type Schema } from '../../schema/checker.ts';
import { validate } from '../../schema/compile.ts';
import type { Infer } from '../../schema/infer.ts';
import type { Call, Handler, ServerCall } from '../call.ts';
import type { RequestStateCodec } from '../environment.ts';
import { formForRevision, samplingForRevision } from './questions.ts';

/** What the user did with a form. Only an accepted one has content, and it has passed the schema. */
export type FormAnswer<Content> =
  | { action: 'accept'; content: Content }
  | { action: 'decline' | 'cancel'; content?: undefined };

/** A call that can ask. Each `key` names one question or value, and must be the same on every run. */
export interface InteractiveCall extends Call {
  /** Asks the user to fill in a flat form or, with no schema, to confirm. Never ask for a secret this way. */
  readonly elicit: <const S extends Schema = { type: 'object' }>(
    key: string,
    message: string,
    schema?: S,
  ) => Promise<FormAnswer<Infer<S>>>;
  /** Asks the user to visit a URL. `accept` means that they agreed to go, not that they have finished there. */
  readonly elicitUrl: (key: string, message: string, url: string) => Promise<Pick<ElicitResult, 'action'>>;
  /** Asks the client's model. */
  readonly sample: (key: string, request: SamplingRequest) => Promise<SamplingResult>;
  /** Asks for the folders that the client wants the server to work within. */
  readonly roots: (key: string) => Promise<Root[]>;
  /** Keeps a JSON value across rounds. A client that repeats a round makes `make` run again. */
  readonly once: <T>(key: string, make: () => MaybePromise<T>) => Promise<T>;
}

/** What is carried from one round to the next. A question is known by the digest of its text. */
export interface RoundHistory {
  rounds: number;
  answered: [key: string, digest: string, answer: unknown][];
  /** What the last round asked. Absent before the first, when a client may answer without being asked. */
  asked?: [key: string, digest: string][];
  /** The values of `once`. */
  kept: [key: string, json: string][];
}

/** The options of `interactive` that bound a history. */
type HistoryLimits = { maxRounds: number; maxStateBytes: number };

/** The history before the first round. */
export const emptyHistory = (): RoundHistory => ({ rounds: 0, answered: [], kept: [] });

/** How a round ended: with open questions, by key, or else with the handler's outcome. */
export interface RoundResult {
  open: Map<string, Question>;
  outcome?: unknown;
}

/** Runs one call's handler once, with the answers to the last round's questions. */
export type RunRound = (
  history: RoundHistory,
  answers: JsonObject,
  digestOf: RequestStateCodec['digest'],
) => Promise<RoundResult>;

/**
 * Runs the handler, and updates `history`. The outcome counts only if no question is open. This function is not itself
 * async: its closures would then form a cycle with its frame, which an engine that counts references frees late.
 */
export function runRound<Args>(
  handler: Handler<Args, unknown, InteractiveCall>,
  args: Args,
  call: ServerCall,
  history: RoundHistory,
  answers: JsonObject,
  digestOf: RequestStateCodec['digest'],
  limits: HistoryLimits,
): Promise<RoundResult> {
  if (call.cancelled) throw new ClosedError('The call was cancelled');
  const answered = new Map(history.answered.map((entry) => [entry[0], entry]));
  // Noted now, since a slow branch of the handler may not reach its question before this round ends.
  for (const [key, digest] of history.asked ?? []) {
    if (Object.hasOwn(answers, key)) answered.set(key, [key, digest, answers[key]]);
  }
  // In the first round, a client may bring answers to questions that it foresees.
  const unasked = history.asked ? {} : answers;
  /** Each question of this run, in the order of asking. It gets its digest if it turns out to be open. */
  const questions = new Map<string, { question: Question; text: string; openDigest?: string }>();
  const kept = new Map<string, MaybePromise<string>>(history.kept);
  const started: Promise<unknown>[] = [];
  /** What is wrong with the first bad answer. */
  let refusal: string | undefined;
  const askers = {
    elicit: (key: string, message: string, schema?: Schema) => track(elicit(key, message, schema)),
    elicitUrl: (key: string, message: string, url: string) =>
      track(ask(key, 'elicitation/create', { mode: 'url', message, url })),
    sample: (key: string, request: SamplingRequest) => track(sample(key, request)),
    roots: (key: string) => track(ask<{ roots: Root[] }>(key, 'roots/list', {}).then(({ roots }) => roots)),
    once: (key: string, make: () => unknown) => track(once(key, make)),
  };
  return run();

  async function run(): Promise<RoundResult> {
    let outcome: unknown;
    let failure: { error: unknown } | undefined;
    try {
      // A copy, so that a branch of the handler that outlives this run cannot ask in the next. It inherits the
      // call's getters.
      const extended = Object.setPrototypeOf({ ...(call as Call), ...askers }, call);
      outcome = await handler(args, extended);
    } catch (error) {
      failure = { error };
    }
    // `Promise.all` rejects at the first open question. The others that it was given belong to this round too.
    for (const work of started) await work;
    if (refusal) throw new RpcError(INVALID_PARAMS, refusal);

    const open = new Map<string, Question>();
    history.answered = [...answered.values()];
    history.asked = [];
    for (const [key, { question, openDigest }] of questions) {
      if (openDigest === undefined) continue;
      open.set(key, question);
      history.asked.push([key, openDigest]);
    }
    if (open.size > 0) countRound(history, limits);
    else if (failure) throw failure.error;
    return { open, outcome };
  }

  /** The round lasts until this has settled, and its rejection is never an unhandled one. */
  function track<T>(work: Promise<T>): Promise<T> {
    started.push(work.catch(() => {}));
    return work;
  }

  /** A bad answer fails the call, whatever the handler makes of it. */
  function accept(key: string, issues: string[]): void {
    if (issues.length === 0) return;
    throw new RpcError(INVALID_PARAMS, (refusal ??= `Invalid answer to "${key}": ${issues.join('; ')}`));
  }

  async function ask<T>(key: string, method: Question['method'], params: JsonObject): Promise<T> {
    const question = { method, params };
    const fault = typeof key === 'string' ? questionProblem(question) : 'A question needs a key as its first argument';
    if (fault) throw new TypeError(fault);
    const missing = undeclaredCapability(question, call.clientCapabilities, call.peer.revision);
    if (missing) throw missingCapability(missing, call);

    const text = JSON.stringify(question);
    const noted = questions.get(key) ?? { question, text };
    if (noted.text !== text) throw new TypeError(`Two different questions have the key "${key}"`);
    questions.set(key, noted);
    const digest = await digestOf(text);
    if (Object.hasOwn(unasked, key)) answered.set(key, [key, digest, unasked[key]]);
    const [, answeredDigest, answer] = answered.get(key) ?? [];
    if (answeredDigest !== digest) {
      noted.openDigest = digest;
      throw new Error(`The question "${key}" is still open; the handler will run again with its answer`);
    }
    accept(key, validate(answerSchema(method), answer));
    // A copy, so that every run sees the same answer.
    return JSON.parse(JSON.stringify(answer));
  }

  async function elicit(key: string, message: string, schema: Schema = {}): Promise<unknown> {
    if (typeof message !== 'string') throw new TypeError('A form needs a message: elicit(key, message, schema)');
    const checker = checkerFor(schema, 'input', `Question "${key}"`);
    const requestedSchema = formForRevision(checker.jsonSchema, call.peer.revision);
    const { action, content } = await ask<ElicitResult>(key, 'elicitation/create', { message, requestedSchema });
    if (action !== 'accept') return { action };
    // A field that the form did not have is not the user's to set.
    const fields = Object.entries(content ?? {}).filter(([name]) => Object.hasOwn(requestedSchema.properties, name));
    const { value, issues } = await checker.check(withDefaults(requestedSchema, Object.fromEntries(fields)));
    accept(key, issues);
    return { action, content: value };
  }

  async function sample(key: string, request: SamplingRequest): Promise<unknown> {
    return ask(key, 'sampling/createMessage', samplingForRevision(request, call.peer));
  }

  async function once(key: string, make: () => unknown): Promise<unknown> {
    const keep = async () => {
      const json = JSON.stringify({ value: await make() });
      history.kept.push([key, json]);
      return json;
    };
    if (!kept.has(key)) kept.set(key, keep());
    return JSON.parse((await kept.get(key)) ?? '').value;
  }
}

/** Counts a round that ends in questions, and fails a call whose history has grown past a limit. */
function countRound(history: RoundHistory, { maxRounds, maxStateBytes }: HistoryLimits): void {
  if (++history.rounds > maxRounds) throw new RangeError(`More rounds of questions than maxRounds (${maxRounds})`);
  const size = JSON.stringify([history.answered.map(([, , answer]) => answer), history.kept]).length;
  if (size > maxStateBytes) throw new RangeError(`The answers and kept values pass maxStateBytes (${maxStateBytes})`);
}

/** Only a revision with no handshake has an error code for this. On the others it is an ordinary failure. */
export function missingCapability(name: string, { peer, revision }: ServerCall): Error {
  const message = `The client did not declare the capability "${name}" on MCP ${revision}`;
  if (peer.revision.handshake) return new Error(message);
  const requiredCapabilities = name.split('.').reduceRight((inner: JsonObject, part) => ({ [part]: inner }), {});
  return new RpcError(MISSING_CAPABILITY, message, { requiredCapabilities });
}
