// Checking a live client: finding the eras that it speaks, playing each scenario in them, and judging the transcripts.
import { CheckRedactor } from '../../../check/check-redactor.ts';
import type { Scenario } from '../../../check/client/scenario.ts';
import { PLAIN, SCENARIOS } from '../../../check/client/scenarios.ts';
import { Judge, noVerdicts } from '../../../check/judge.ts';
import { type Report, reportOf } from '../../../check/report.ts';
import type { Transcript } from '../../../check/transcript.ts';
import { member } from '../../../check/values.ts';
import { type Revision, type RevisionName, REVISIONS } from '../../../protocol/revisions.ts';
import type { ClientUnderTest } from './command.ts';
import { play, type PlayOptions } from './play.ts';

export interface ClientCheckOptions extends PlayOptions {
  /** Play only this one. Default: 2026-07-28, and the revision with a handshake that the client asks for. */
  revision?: RevisionName;
  /** The names of the scenarios to play, besides `plain`. Default: all. */
  scenarios?: readonly string[];
  /** How many runs of the client may go on at once. Default: 4. */
  jobs?: number;
  strict?: boolean;
  /** Keeps the credentials that the client was given out of the report, the events and the transcripts. */
  redactor?: CheckRedactor;
}

/** A report, and the conversations that it was made from. The header of each names its `scenario`. */
export interface ClientCheck {
  report: Report;
  transcripts: Transcript[];
}

/** Rejects only if the client cannot be started, or the signal aborts. */
export async function checkClient(client: ClientUnderTest, options: ClientCheckOptions = {}): Promise<ClientCheck> {
  const { jobs = 4, scenarios, onEvent, redactor = new CheckRedactor() } = options;
  const playing: PlayOptions = {
    ...options,
    onEvent: onEvent && ((name, event) => onEvent(name, redactor.event(event))),
  };
  const chosen = REVISIONS.filter(({ name }) => name === (options.revision ?? name));
  // Each server speaks one era, so that a client of both has to show both.
  const eras = [false, true]
    .map((handshake) => chosen.filter((revision) => revision.handshake === handshake))
    .filter((era) => era.length > 0);
  const playAll = (runs: { scenario: Scenario; era: Revision[] }[]) =>
    mapAtMost(jobs, runs, async ({ scenario, era }) => ({ era, played: await play(client, scenario, era, playing) }));

  const first = await playAll(eras.map((era) => ({ scenario: PLAIN, era })));
  const notes: string[] = [];
  const obstacles: string[] = [];
  const runs = first.flatMap(({ era, played: [plain] }) => {
    const agreed = plain.events.map(({ message }) => member(member(message, 'result'), 'protocolVersion'));
    const revision = era.find(({ name }) => agreed.includes(name)) ?? (era[0] as Revision);
    const obstacle = obstacleIn(plain);
    if (obstacle) {
      // Of two obstacles, the refusal of a client of the other era is the one that tells less.
      if (isRefused(plain)) obstacles.push(obstacle);
      else obstacles.unshift(obstacle);
      const why = isRefused(plain) ? 'does not speak it' : obstacle.split(';')[0];
      notes.push(`on ${revision.name} only the scenario "plain" was played, since the client ${why}`);
      return [];
    }
    return SCENARIOS.filter(
      ({ name, fits, needsHttp, needsStdio }) =>
        name !== PLAIN.name &&
        (scenarios?.includes(name) ?? true) &&
        (fits?.(revision) ?? true) &&
        !(client.transport === 'http' ? needsStdio : needsHttp),
    ).map((scenario) => ({ scenario, era }));
  });
  const transcripts = [...first, ...(await playAll(runs))].flatMap(({ played }) => played);
  for (const { header, events } of transcripts) {
    const end = events.at(-1)?.end;
    if (header.mayGiveUp && end?.startsWith('was '))
      notes.push(`in the scenario "${header.scenario}" on ${header.revision}, the client ${end}`);
  }
  const failure = obstacles.length === eras.length ? `the client ${obstacles[0]}` : undefined;
  return {
    report: judgeClient(transcripts, { notes, failure }, options.strict, redactor),
    transcripts: transcripts.map(({ header, events }) => ({
      header,
      events: events.map((one) => redactor.event(one)),
    })),
  };
}

/** The report on the client's side of some conversations. Each finding names its scenario. */
export function judgeClient(
  transcripts: readonly Transcript[],
  about: Pick<Report, 'notes' | 'failure'>,
  strict?: boolean,
  redactor?: CheckRedactor,
): Report {
  const verdicts = noVerdicts();
  const spoken = new Set<RevisionName>();
  for (const { header, events } of transcripts) {
    const judge = new Judge(header, ['client'], verdicts, undefined, redactor);
    for (const event of events) judge.see(event);
    if (sentIn(events, 'tools/list')) for (const name of judge.revisions) spoken.add(name);
    for (const { findings } of verdicts.values()) for (const finding of findings) finding.scenario ??= header.scenario;
  }
  return reportOf(verdicts, { ...about, revisions: [...spoken] }, strict, redactor);
}

/** Why there is no use in playing further scenarios after this run of the plain one, if so. */
function obstacleIn({ events }: Transcript): string | undefined {
  const end = events.at(-1)?.end ?? '';
  if (!events.some(({ message, raw, http }) => message ?? raw ?? http)) return `never connected: it ${end}`;
  if (!sentIn(events, 'tools/call')) return `called no tool, and ${end}`;
  return end.startsWith('was stopped') ? end : undefined;
}

/** Whether the server answered with errors alone, as it does a client of the other era. */
function isRefused({ events }: Transcript): boolean {
  const has = (key: string) => events.some(({ from, message }) => from === 'server' && member(message, key));
  return has('error') && !has('result');
}

/** Whether a method was called in a conversation. */
export const sentIn = (events: Transcript['events'], method: string): boolean =>
  events.some(({ message }) => [message].flat().some((one) => member(one, 'method') === method));

/** Like `Promise.all` over a map, with a limit on how many run at once. It rejects only when all have stopped. */
async function mapAtMost<T, R>(limit: number, items: readonly T[], work: (item: T) => Promise<R>): Promise<R[]> {
  const results: R[] = [];
  const queue = items.entries();
  const workers = Array.from({ length: Math.min(limit, items.length) }, async () => {
    for (const [index, item] of queue) results[index] = await work(item);
  });
  await Promise.allSettled(workers);
  await Promise.all(workers);
  return results;
}
