// Multi round-trip requests: how a server asks on 2026-07-28, where it sends no requests of its own. It answers the
// call with an InputRequiredResult, which holds its questions (InputRequests) and an opaque `requestState`. The client
// then repeats the call under a new id, with its answers (InputResponses) and that state. The state has been through
// the client's hands, so it is trusted only if it is unchanged, unexpired, and was made for this request and user.
// https://modelcontextprotocol.io/specification/2026-07-28/basic/patterns/mrtr#basic-workflow
import { timeOfDay } from '../../jsonrpc/clock.ts';
import { INVALID_PARAMS, RpcError } from '../../jsonrpc/errors.ts';
import { isObject } from '../../jsonrpc/messages.ts';
import type { InputRequiredResult } from '../../protocol/questions.ts';
import { canonicalJson } from '../../schema/json.ts';
import type { ServerCall } from '../call.ts';
import { expectParam } from '../params.ts';
import { type HeldStateLimits, memoryCodec } from './memory-codec.ts';
import { emptyHistory, type RoundHistory, type RunRound } from './round.ts';

/** What is sealed as `requestState`. Replicas of other versions read it, so its members keep their names. */
interface RequestState {
  memory: RoundHistory;
  /** By the time of day, which replicas share. Sealed with no clock, it is null, and has expired wherever there is one. */
  expires: number;
}

/** Runs one round for this request. Resolves to the handler's outcome, or to an InputRequiredResult. */
export async function runWithInputRequired(
  runOnce: RunRound,
  call: ServerCall,
  timeoutMs: number,
  held: HeldStateLimits,
): Promise<unknown> {
  const { requestState, inputResponses = {} } = call.params;
  // The only requests that may be answered with an InputRequiredResult.
  if (!['tools/call', 'prompts/get', 'resources/read'].includes(call.method)) {
    throw new TypeError(`On MCP ${call.revision} only a tool, a prompt or a resource can ask the client`);
  }
  expectParam(isObject(inputResponses), 'inputResponses', 'an object');
  expectParam(requestState === undefined || typeof requestState === 'string', 'requestState', 'a string');

  const codec = await (call.connection.environment.stateCodec?.() ?? memoryCodec(call.connection, held, timeoutMs));
  const binding = bindingOf(call);
  const { timers } = call.connection.environment;
  const history =
    requestState === undefined ? emptyHistory() : historyIn(await codec.open(requestState, binding), timeOfDay(timers));

  const { open, outcome } = await runOnce(history, inputResponses, codec.digest);
  if (requestState !== undefined) codec.markAnswered?.(requestState);
  if (open.size === 0) return outcome;
  const state: RequestState = { memory: history, expires: timeOfDay(timers) + timeoutMs };
  return {
    resultType: 'input_required',
    inputRequests: Object.fromEntries(open),
    requestState: await codec.seal(JSON.stringify(state), binding),
  } satisfies InputRequiredResult;
}

/** What must be the same when a call is repeated, for its state to open. */
const bindingOf = ({ server, method, params, principal }: ServerCall): string =>
  canonicalJson([server.info.name, method, params.name, params.uri, params.arguments ?? {}, principal?.id]);

function historyIn(opened: string | undefined, time: number): RoundHistory {
  if (opened === undefined) {
    throw invalidState(
      'it was changed, is not for this call, has expired, was answered already, or was dropped (maxHeldStates, maxHeldBytes)',
    );
  }
  const state: RequestState = JSON.parse(opened);
  if (time > state.expires) throw invalidState('it has expired');
  return state.memory;
}

const invalidState = (reason: string) =>
  new RpcError(INVALID_PARAMS, `Invalid requestState: ${reason}; call again without it`);
