// `baremcp check`: judge a live server, or a recording, by the rules of the spec.
import { createHash } from 'node:crypto';
import { CheckRedactor } from '../../check/check-redactor.ts';
import type { Sha256 } from '../../check/conversation.ts';
import { createReadStream } from 'node:fs';
import { basename } from 'node:path';
import type { Report } from '../../check/report.ts';
import type { TranscriptEvent } from '../../check/transcript.ts';
import { messageOf } from '../../jsonrpc/errors.ts';
import { isObject } from '../../jsonrpc/messages.ts';
import { savedSecrets, secretsInCommand } from '../../node/check/secrets.ts';
import type { Progress } from '../../protocol/types.ts';
import { addressIn, secretsOf } from '../address.ts';
import { REPORT_FLAGS, runCheck } from '../check-output.ts';
import { type Command, type Invocation, UsageError } from '../command.ts';
import type { PageEvents } from '../html-events.ts';
import { TARGET_FLAGS, targetFor } from '../target.ts';
import { withProgress } from '../terminal.ts';
import { stderrTrace, traceEvent } from './check-trace.ts';

const MAX_LINE_CHARACTERS = 134_217_728;

/** Loaded on first use, so that the other commands start without the rules. */
const checker = () => import('../../check/index.ts');

export const checkCommand: Command = {
  name: 'check',
  usage: 'TARGET | FILE.jsonl',
  about: 'judge a live server, or a recording',
  operands: [0, 1],
  takesTarget: true,
  flags: {
    ...REPORT_FLAGS,
    side: { value: 'SIDE', about: 'judge only the client or only the server of a recording' },
    'call-tools': { about: "allow calls to all of the server's tools" },
    call: { value: 'NAME', multiple: true, about: 'allow calls to this tool; may be repeated' },
    'call-read-only': { about: 'allow calls to the tools that are marked read-only' },
    'read-all': { about: 'read every resource and prompt, not only three of each' },
  },

  run(invocation) {
    const [file] = invocation.operands;
    if (file === undefined)
      return runCheck(invocation, ({ events }) => checkLive(invocation, events), { subject: 'a live server' });
    return runCheck(invocation, ({ events }) => checkFile(file, invocation, events), {
      subject: basename(file),
      numbered: true,
    });
  },
};

const sha256: Sha256 = (data, encoding) => createHash('sha256').update(data, encoding).digest('hex');

async function checkLive(invocation: Invocation, events?: PageEvents): Promise<Report> {
  const { flags, revision, timeoutMs, signal, trace } = invocation;
  if (flags.side !== undefined && flags.side !== 'server')
    throw new UsageError('--side is for a recording; a live check judges the server');
  // No server is started before `log` exists.
  const target = await targetFor(invocation, trace ? (text) => log.write(text) : undefined);
  const address = await addressIn(invocation);
  const secrets = [
    ...secretsOf(address),
    ...(address.type === 'stdio' ? secretsInCommand(address.spawn) : await savedSecrets(address.url)),
  ];
  const log = stderrTrace(new CheckRedactor(secrets));
  const callTools = !!flags['call-tools'] || (flags.call as string[] | undefined);
  let sent = 0;
  let showProgress: ((progress: Progress) => void) | undefined;
  const onEvent = (event: TranscriptEvent) => {
    const { from, line, message } = event;
    // Each connection counts its lines anew, after that of a header.
    if (line === 2) events?.begin();
    events?.add(event);
    const method = from === 'client' && isObject(message) && message.method;
    if (typeof method === 'string') showProgress?.({ progress: ++sent, message: `messages sent, the last ${method}` });
    if (trace) traceEvent(event);
  };
  const options = {
    timers: globalThis,
    strict: !!flags.strict,
    revision,
    timeoutMs,
    signal,
    callTools,
    secrets,
    onEvent,
    sha256,
    callReadOnly: !!flags['call-read-only'],
    readAll: !!flags['read-all'],
  };
  const { checkServer } = await checker();
  return withProgress('checking', (onProgress) => {
    if (process.stderr.isTTY) showProgress = onProgress;
    return checkServer(target, options);
  }).finally(() => log.flush());
}

async function checkFile(
  file: string,
  { flags, commandLine, signal }: Invocation,
  events?: PageEvents,
): Promise<Report> {
  const live = [...Object.keys(TARGET_FLAGS), 'call', 'call-tools', 'call-read-only', 'read-all', 'revision'].find(
    (name) => flags[name],
  );
  if (live || commandLine) throw new UsageError(`--${live ?? ' COMMAND'} is for a live server, not with a recording`);
  if (/^https?:\/\//i.test(file)) throw new UsageError("a server's URL goes after --url");
  const { side } = flags;
  if (side !== undefined && side !== 'client' && side !== 'server')
    throw new UsageError(`--side takes client or server, not "${String(side)}"`);
  const { checkTranscript } = await checker();
  const lines = linesOf(file, signal);
  return checkTranscript(events?.tap(lines) ?? lines, { strict: !!flags.strict, side, sha256 }).catch(
    (cause: NodeJS.ErrnoException) => {
      const reason =
        cause.code === 'ENOENT' ? "there is no such file (a server's command goes after --)" : messageOf(cause);
      throw new Error(`${file}: ${reason}`, { cause });
    },
  );
}

/** Not `readline`, which also breaks lines at a lone CR and does not say whether the last one ended. */
async function* linesOf(file: string, signal: AbortSignal): AsyncGenerator<string> {
  let partial = '';
  for await (const chunk of createReadStream(file, { encoding: 'utf8', signal }) as AsyncIterable<string>) {
    const pieces = chunk.split('\n');
    pieces[0] = partial + pieces[0];
    partial = pieces.pop() ?? '';
    if (partial.length > MAX_LINE_CHARACTERS)
      throw new Error(`a line is longer than ${MAX_LINE_CHARACTERS} characters`);
    yield* pieces;
  }
  yield partial;
}
