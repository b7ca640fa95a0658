// `requestState` on an engine with no Web Crypto to seal it with. The state stays in this process, and the client
// gets only a ticket for it. Each connection has its own tickets, so guessing one opens nothing of another client's.
// https://modelcontextprotocol.io/specification/2026-07-28/basic/patterns/mrtr#security-considerations
import { startTimer, uniqueText } from '../../jsonrpc/clock.ts';
import type { ConnectionContext } from '../call.ts';
import type { RequestStateCodec } from '../environment.ts';

/** What one connection of `serveText` holds. Past either, the oldest state is dropped and its call must start over. */
export interface HeldStateLimits {
  /** The rounds that can still be answered. Default: 256. */
  maxHeldStates?: number;
  /** Their states and arguments together, in characters. Default: 2 MiB. */
  maxHeldBytes?: number;
}

/** The most states that are kept once their round is answered, for a client that lost the response and repeats it. */
const MAX_ANSWERED = 8;

/** What one connection holds. */
interface Held {
  /** By ticket, oldest first. */
  states: Map<string, { state: string; binding: string; timer: unknown }>;
  /** The tickets whose rounds were answered last. */
  answered: string[];
  size: number;
  count: number;
}

const heldBy = /* @__PURE__ */ new WeakMap<ConnectionContext, Held>();

/** A codec over the states that this connection holds. Each is let go after `timeoutMs`, or when the connection ends. */
export function memoryCodec(
  connection: ConnectionContext,
  { maxHeldStates = 256, maxHeldBytes = 2_097_152 }: HeldStateLimits,
  timeoutMs: number,
): RequestStateCodec {
  const held: Held = heldBy.get(connection) ?? { states: new Map(), answered: [], size: 0, count: 0 };
  const { states, answered } = held;
  const { timers } = connection.environment;
  // A server that runs fewer calls at once has fewer responses under way that could be lost.
  const maxAnswered = Math.min(MAX_ANSWERED, connection.server.options.maxInFlight ?? MAX_ANSWERED);
  const drop = (ticket: string) => {
    const entry = states.get(ticket);
    if (!entry) return;
    timers?.clearTimeout(entry.timer as never);
    held.size -= entry.state.length + entry.binding.length;
    states.delete(ticket);
  };
  if (!heldBy.has(connection)) connection.onEnd(() => [...states.keys()].forEach(drop));
  heldBy.set(connection, held);
  return {
    digest: String,
    seal(state, binding) {
      const size = state.length + binding.length;
      if (size > maxHeldBytes) throw new RangeError(`The state of this call passes maxHeldBytes (${maxHeldBytes})`);
      held.size += size;
      for (const oldest of states.keys()) {
        if (states.size < maxHeldStates && held.size <= maxHeldBytes) break;
        drop(oldest);
      }
      // The second part keeps a ticket of an earlier connection, or a mistyped one, from opening another state.
      const ticket = `${++held.count}-${uniqueText(timers)}`;
      const timer = startTimer(timers, drop.bind(undefined, ticket), timeoutMs);
      // Where timers keep a process alive, one that only frees memory should not.
      (timer as { unref?(): void } | undefined)?.unref?.();
      states.set(ticket, { state, binding, timer });
      return ticket;
    },
    open(ticket, binding) {
      const entry = states.get(ticket);
      return entry?.binding === binding ? entry.state : undefined;
    },
    markAnswered(ticket) {
      if (!answered.includes(ticket) && answered.push(ticket) > maxAnswered) drop(answered.shift() as string);
    },
  };
}
