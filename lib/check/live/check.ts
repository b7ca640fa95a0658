// Checking a live server: finding the revisions that it claims, and running every probe on each.
import { NEWEST, NEWEST_HANDSHAKE, type Revision, type RevisionName, REVISIONS } from '../../protocol/revisions.ts';
import { cut } from '../evidence.ts';
import { noVerdicts } from '../judge.ts';
import { type Report, reportOf } from '../report.ts';
import type { Target } from '../wire.ts';
import { isSettled } from './probe-tracker.ts';
import { AdaptiveTimeout } from './adaptive-timeout.ts';
import { type ProbeOptions, Prober, redactorOf } from './prober.ts';
import { PROBES } from './probes/index.ts';
import { probeOAuthMetadata } from './probes/oauth.ts';
import { probeInvalidToken } from './probes/tokens.ts';

/** How a live server is checked. */
export interface CheckOptions extends ProbeOptions {
  /** Check only this one. Default: each that the server claims. */
  revision?: RevisionName;
  /** Whether a broken SHOULD fails the check too. */
  strict?: boolean;
}

/** Judges a live server. Rejects only if it cannot be started, or the signal aborts. */
export async function checkServer(target: Target, options: CheckOptions): Promise<Report> {
  const verdicts = noVerdicts();
  const revisions: RevisionName[] = [];
  const notes = new Set<string>();
  let failure: string | undefined;
  let hasSpoken = false;
  let refusal = '';
  let hasFollowedChallenge = false;
  const timeout = new AdaptiveTimeout();

  async function withProber(revision: Revision, work: (prober: Prober) => Promise<unknown>, into = verdicts) {
    const prober = new Prober(target, revision, into, options, timeout);
    if (prober.hasGivenUp) return;
    try {
      await work(prober);
      // The metadata is the same in every revision, and can be read even if no revision could be opened.
      if (prober.tracker.challenge && into === verdicts && !hasFollowedChallenge) {
        hasFollowedChallenge = true;
        await probeOAuthMetadata(prober);
        await probeInvalidToken(prober);
      }
    } finally {
      await prober.close();
    }
    for (const note of prober.notes) notes.add(note);
    for (const [id, verdict] of into) verdict.needs ??= prober.needs.get(id);
    if (prober.isLost) failure ??= `the server did not come back on ${revision.name}, so the check is incomplete`;
    if (prober.hasGivenUp)
      failure ??= `the check stopped after maxSilences, ${timeout.silences}, messages went unanswered`;
  }

  let candidates = REVISIONS.filter(({ name }) => name === (options.revision ?? name));
  // Sends both `server/discover` and `initialize`, to learn which eras are worth trying. What the answers say is not
  // judged, since a server is not bound by an era that it does not know.
  const findEras = async (prober: Prober) => {
    await prober.dial();
    const discover = prober.send(prober.message('server/discover'));
    const initialize = prober.send(prober.initialize(NEWEST_HANDSHAKE.name));
    const isOver = () => isSettled(discover) && isSettled(initialize);
    await prober.until(
      () => isOver() || !!(discover.answer ?? initialize.answer ?? (prober.tracker.symptoms.isMultiline || undefined)),
      prober.timeoutMs,
    );
    // What looks like a message over several lines may be a log of our request, with the real answer still to come.
    if (prober.tracker.symptoms.isMultiline) await prober.until(() => prober.tracker.hasSpoken, prober.quietMs);
    hasSpoken = prober.tracker.hasSpoken;
    if (hasSpoken) await prober.until(isOver, prober.quietMs);
    if (initialize.result && !discover.answer) prober.giveUp(prober.quietMs);
    if (!hasSpoken && !prober.gone && !isOver()) [candidates, failure] = [[], whyNoMcp(prober)];
    else if (!discover.result) candidates = candidates.filter(({ handshake }) => handshake);
    else if (!initialize.answer) candidates = candidates.filter(({ handshake }) => !handshake);
  };
  const firstContact = noVerdicts();
  if (!options.revision) await withProber(NEWEST, findEras, firstContact);
  for (const [id, verdict] of firstContact) {
    // Framing is the same in every era, and may be why nothing was understood.
    const explainsFailure = failure && /^stdio\/(one-line|only-messages)$/.test(id);
    if (explainsFailure || id === 'lifecycle/probe-answered') verdicts.set(id, verdict);
  }

  for (const revision of candidates) {
    if (failure) break;
    await withProber(revision, async (prober) => {
      const isClaimed = await prober.open();
      hasSpoken ||= prober.tracker.hasSpoken;
      if (!hasSpoken) failure = whyNoMcp(prober);
      const { status = 0, error } = prober.tracker.symptoms;
      if (error) refusal ||= `: ${status >= 300 ? `HTTP status ${status}, ` : ''}${cut(JSON.stringify(error))}`;
      if (!isClaimed) return;
      revisions.push(revision.name);
      for (const probe of PROBES) if (await prober.ready()) await probe(prober);
    });
  }
  if (!options.revision && revisions.some((name) => name !== NEWEST.name)) {
    // Asks for a revision that does not exist, to which the server must offer one of its own.
    await withProber(NEWEST_HANDSHAKE, async (prober) => {
      await prober.dial();
      const sent = prober.send(prober.initialize('1999-01-01'));
      await prober.expect(() => isSettled(sent), timeout.limit(options.timeoutMs, true));
    });
  }
  if (!options.revision && revisions.includes(NEWEST.name)) {
    // Tries a handshake too, so that the rules can compare the answer with the revisions that the server lists.
    await withProber(NEWEST, async (prober) => {
      await prober.open();
      const listed = [prober.greeting.supportedVersions].flat();
      const older = REVISIONS.filter(({ name, handshake }) => handshake && listed.includes(name));
      const { name } = older.find((one) => !revisions.includes(one.name)) ?? NEWEST_HANDSHAKE;
      // A process that has served the newest era need not serve an older one, so silence here is not judged.
      const sent = prober.send(prober.initialize(name));
      await prober.until(() => isSettled(sent), prober.quietMs);
      if (!isSettled(sent)) await prober.tentatively(() => Promise.resolve(false));
    });
  }
  if (revisions.length === 0)
    failure ??= `the server did not agree to ${options.revision ?? 'any known revision'}${refusal}`;
  if (revisions.length === 0 && hasFollowedChallenge)
    notes.add('the server wants a login, so only its challenge and its OAuth metadata were checked');
  return reportOf(verdicts, { revisions, notes: [...notes], failure }, options.strict, redactorOf(target, options));
}

function whyNoMcp({ gone, tracker, timeoutMs }: Prober): string {
  const { nonJson, status, isMultiline } = tracker.symptoms;
  if (isMultiline) return 'the server never spoke MCP: it spreads its messages over several lines';
  const what = gone ?? (status ? `answered with HTTP status ${status}` : `answered nothing in ${timeoutMs} ms`);
  return `the server never spoke MCP: it ${what}${nonJson ? `; it wrote: ${cut(nonJson)}` : ''}`;
}
