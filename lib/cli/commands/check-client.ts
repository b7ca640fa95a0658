// `baremcp check-client`: play a server to a live client, and judge the client by the rules of the spec.
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { CheckRedactor } from '../../check/check-redactor.ts';
import { formatLine, type Transcript, type TranscriptEvent } from '../../check/transcript.ts';
import { messageOf } from '../../jsonrpc/errors.ts';
import { secretsInCommand } from '../../node/check/secrets.ts';
import { secretsOf } from '../address.ts';
import { type Check, REPORT_FLAGS, runCheck } from '../check-output.ts';
import { type Command, type Invocation, UsageError } from '../command.ts';
import { warn, withProgress } from '../terminal.ts';
import { stderrTrace, traceEvent } from './check-trace.ts';

export const checkClientCommand: Command = {
  name: 'check-client',
  usage: '-- COMMAND…',
  about: 'judge a client; {server} or {url} in its command says where to connect',
  operands: [0, 0],
  takesTarget: false,
  takesCommandLine: true,
  flags: {
    ...REPORT_FLAGS,
    scenario: { value: 'NAME', multiple: true, about: 'play this scenario; may be repeated' },
    jobs: { value: 'N', about: 'how many runs of the client go on at once (default: 4)' },
    transcripts: { value: 'FOLDER', about: 'keep the conversation of each scenario here' },
    desktop: { value: 'FILE', about: "be a server in a host's config, and write the report here" },
  },

  run: (invocation) =>
    invocation.flags.desktop === undefined ? checkCommandLine(invocation) : checkDesktop(invocation),
};

async function checkCommandLine(invocation: Invocation): Promise<boolean> {
  const { flags, commandLine = [], trace } = invocation;
  // Loaded here, so that the other commands start without the rules.
  const { checkClient } = await import('../../node/check/client/check.ts');
  const { clientCommand } = await import('../../node/check/client/command.ts');
  const { SCENARIOS } = await import('../../check/client/scenarios.ts');

  const [command = '', ...args] = commandLine;
  const spawn = { command, args, env: process.env };
  const secrets = [...secretsOf({ type: 'stdio', spawn, variables: new Map() }), ...secretsInCommand(spawn)];
  const redactor = new CheckRedactor(secrets);
  const log = stderrTrace(redactor);
  const client = clientCommand(commandLine, trace ? log.write : undefined);
  if (!client) {
    throw new UsageError(
      "give the client's command after --, with either {server} or {url} in it: baremcp check-client -- node client.js {server}",
    );
  }
  const scenarios = flags.scenario as string[] | undefined;
  const names = SCENARIOS.map(({ name }) => name);
  const unknown = scenarios?.find((name) => !names.includes(name));
  if (unknown !== undefined) throw new UsageError(`unknown scenario "${unknown}"; choose from ${names.join(', ')}`);
  // A trace of several runs at once could not be read.
  const jobs = flags.jobs === undefined ? (trace ? 1 : undefined) : Number(flags.jobs);
  if (jobs !== undefined && !(Number.isInteger(jobs) && jobs > 0))
    throw new UsageError(`--jobs takes a whole number above 0, not "${String(flags.jobs)}"`);

  const check: Check = async ({ strict, events }) => {
    const options = { ...optionsOf(invocation), strict, scenarios, jobs, redactor };
    const { report, transcripts } = await withProgress('checking', () => checkClient(client, options)).finally(() =>
      log.flush(),
    );
    if (typeof flags.transcripts === 'string') saveTranscripts(flags.transcripts, transcripts);
    for (const transcript of transcripts) events?.addTranscript(transcript);
    return report;
  };
  return runCheck(invocation, check, { subject: 'a live client' });
}

/** Stdout belongs to the protocol, so the report goes to a file. */
async function checkDesktop(invocation: Invocation): Promise<boolean> {
  const { flags, commandLine } = invocation;
  const allowed = ['desktop', 'transcripts', 'strict', 'json', 'revision', 'timeout', 'trace'];
  const other = Object.keys(flags).find((name) => !allowed.includes(name));
  if (other || commandLine) throw new UsageError(`--${other ?? ' COMMAND'} does not go with --desktop`);
  const file = String(flags.desktop);
  if (!existsSync(dirname(file))) throw new UsageError(`cannot write ${file}: its folder does not exist`);

  const { serveDesktop } = await import('../../node/check/client/desktop.ts');
  let [isOurs, isSaved] = [false, true];
  await serveDesktop({ ...optionsOf(invocation), strict: !!flags.strict }, ({ report, transcripts }) => {
    // A host may start a second process only to probe it. That one must not replace the report of the first.
    if (report.failure && !isOurs && existsSync(file)) return;
    isOurs = !report.failure;
    try {
      writeFileSync(file, `${JSON.stringify(report, null, 2)}\n`);
      if (typeof flags.transcripts === 'string') saveTranscripts(flags.transcripts, transcripts);
    } catch (error) {
      if (isSaved) warn(`cannot write the report: ${messageOf(error)}`);
      isSaved = false;
    }
  });
  return isSaved;
}

function optionsOf({ revision, timeoutMs, signal, trace }: Invocation) {
  const onEvent = (scenario: string, event: TranscriptEvent) => traceEvent(event, scenario);
  return { revision, timeoutMs, signal, onEvent: trace ? onEvent : undefined };
}

/** As `2025-11-25-pings.jsonl`. A further connection in the same scenario gets a number. */
function saveTranscripts(folder: string, transcripts: readonly Transcript[]): void {
  mkdirSync(folder, { recursive: true });
  const counts = new Map<string, number>();
  for (const { header, events } of transcripts) {
    const name = header.scenario ? `${header.revision}-${header.scenario}` : 'desktop';
    const count = (counts.get(name) ?? 0) + 1;
    counts.set(name, count);
    const text = [header, ...events].map(formatLine).join('');
    writeFileSync(join(folder, `${name}${count > 1 ? `.${count}` : ''}.jsonl`), text);
  }
}
