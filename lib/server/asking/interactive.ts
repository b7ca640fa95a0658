// Asking the client: a server may need the user (elicitation), the client's model (sampling) or its roots before it
// can answer. A handler that asks is written once, for every revision. It runs until it needs an answer that it does
// not have; the open questions then go out, and it runs again from the top with the answers at hand. How they travel
// depends on the revision: see input-required.ts for 2026-07-28, and server-requests.ts for those with a handshake.
// https://modelcontextprotocol.io/specification/2026-07-28/basic/patterns/mrtr
import { isObject } from '../../jsonrpc/messages.ts';
import type { Handler, ServerCall } from '../call.ts';
import { expectArgument } from '../mistakes.ts';
import { runWithInputRequired } from './input-required.ts';
import type { HeldStateLimits } from './memory-codec.ts';
import { type InteractiveCall, type RunRound, runRound } from './round.ts';
import { askByRequest, runWithServerRequests } from './server-requests.ts';

/** Bounds on the questions of one call. */
export interface InteractiveOptions extends HeldStateLimits {
  /** How long the client has for each round. Default: 600,000. */
  timeoutMs?: number;
  /** The rounds of questions. Default: 16. */
  maxRounds?: number;
  /** The answers and kept values together, in characters of JSON. Default: 1 MiB. */
  maxStateBytes?: number;
}

/**
 * Wraps the handler of a tool, prompt or resource so that it can ask the client. It runs again after each round of
 * questions, so ask first and act last.
 */
export function interactive<Args, Outcome>(
  handler: Handler<Args, Outcome, InteractiveCall>,
  { timeoutMs = 600_000, maxRounds = 16, maxStateBytes = 1_048_576, ...held }: InteractiveOptions = {},
): Handler<Args, Outcome> {
  expectArgument('interactive()', 'the handler', handler, 'function', 'interactive(handler, options)');
  const limits = { maxRounds, maxStateBytes };
  return (args, given) => {
    const call = given as ServerCall;
    const runOnce: RunRound = (history, answers, digest) =>
      runRound(handler, copy(args), call, history, answers, digest, limits);
    const ask = call.reply.ask ?? (call.peer.revision.handshake ? askByRequest(call, timeoutMs) : undefined);
    return (
      ask ? runWithServerRequests(runOnce, ask) : runWithInputRequired(runOnce, call, timeoutMs, held)
    ) as Promise<Outcome>;
  };
}

/**
 * Copies plain objects and arrays, so that each run gets the arguments as they came, whatever the last did to them.
 * Anything else, such as a `Date` that a schema made, is shared.
 */
function copy<T>(value: T): T {
  if (Array.isArray(value)) return value.map(copy) as T;
  if (!isObject(value) || Object.getPrototypeOf(value) !== Object.prototype) return value;
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, copy(item)])) as T;
}
