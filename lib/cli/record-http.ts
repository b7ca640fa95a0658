// Recording a server over HTTP, for a host that speaks stdio to this process. HTTP can refuse a request with a status
// alone, but stdio has only messages, so the host gets an error response that is made here. The recording holds what
// went over HTTP, and not those errors.
import { contentOf } from '../check/record.ts';
import { carriesMessage } from '../check/replay/exchanges.ts';
import { dig, isRequest, member, membersOf, parseBounded } from '../check/values.ts';
import type { Target, WireEvent } from '../check/wire.ts';
import { LONGEST_TIMER_MS } from '../jsonrpc/platform.ts';
import { readLines } from '../node/lines.ts';
import type { Invocation } from './command.ts';
import type { Recording } from './recording.ts';
import { warn } from './terminal.ts';

/** Resolves when the host has left and has had its answers, or to false if the server could not be reached. */
export async function recordHttp(
  target: Target,
  recording: Recording,
  maxBytes: number,
  { signal, timeoutMs = 60_000 }: Invocation,
): Promise<boolean> {
  /** The host's unanswered requests, by id. */
  const owed = new Map<unknown, { exchange?: number; isEndless: boolean; canResume?: boolean }>();
  let [hasLeft, isReachable] = [false, true];
  let finish = () => {};
  const finished = new Promise<void>((resolve) => (finish = resolve));
  const settle = () => hasLeft && [...owed.values()].every(({ isEndless }) => isEndless) && finish();
  const fail = (id: unknown, message: string) => {
    owed.delete(id);
    warn(message);
    process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', id, error: { code: -32603, message } })}\n`);
  };

  const wire = await target.dial((event: WireEvent, text?: string) => {
    const { message, raw: _, ...rest } = event;
    recording.add(text === undefined ? event : { ...rest, ...contentOf(text) });
    const { from, http, end } = event;
    if (from === 'server' && text !== undefined && carriesMessage(event)) {
      // In JSON, a line break can only be spacing.
      process.stdout.write(`${text.replace(/[\r\n]/g, '')}\n`);
      for (const one of membersOf(message)) if (!member(one, 'method')) owed.delete(member(one, 'id'));
    }
    for (const [id, request] of http?.closed || http?.sse?.id || end ? owed : []) {
      if (end) fail(id, `the ${from} ${end}`);
      else if (request.exchange !== http?.id || http?.status === 202) continue;
      else if (!http?.closed) request.canResume = true;
      else if (from === 'client') fail(id, `the server sent a message larger than --max-line (${maxBytes})`);
      else if (http.status) fail(id, `the server sent HTTP ${http.status} and no answer`);
      else if (!request.canResume) fail(id, 'the server ended its response with no answer');
    }
    if (end) [hasLeft, isReachable] = [true, false];
    settle();
  });

  function onLine(line: string): void {
    const sent = membersOf(parseBounded(line));
    for (const one of sent) {
      if (member(one, 'method') === 'notifications/cancelled') owed.delete(dig(one, 'params', 'requestId'));
    }
    const exchange = wire.send(line.trimEnd());
    for (const one of sent.filter(isRequest)) {
      owed.set(member(one, 'id'), { exchange, isEndless: member(one, 'method') === 'subscriptions/listen' });
    }
  }
  const onTooLong = () => warn(`a line from the client was not sent: it is longer than --max-line (${maxBytes})`);
  readLines(process.stdin, { maxBytes, onLine, onTooLong }, () => {
    hasLeft = true;
    setTimeout(finish, Math.min(timeoutMs, LONGEST_TIMER_MS)).unref();
    settle();
  });
  signal.addEventListener('abort', () => finish());
  await finished;
  owed.clear();
  process.stdin.destroy();
  await wire.close();
  return isReachable;
}
