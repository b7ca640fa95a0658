// The judge: it holds each event of a conversation to every rule that binds its sender. A live check and the check
// of a recording both end here, so a verdict never depends on where the events came from.
import type { Revision, RevisionName } from '../protocol/revisions.ts';
import { CheckRedactor } from './check-redactor.ts';
import { Conversation, type Sha256 } from './conversation.ts';
import { cut, onOneLine, quoteEvent } from './evidence.ts';
import { addFinding, type Finding } from './findings.ts';
import { BoundedMap } from './maps.ts';
import { offenderOf } from './offender.ts';
import { ALL, breachesOf, infoOf, linkOf, type Outcome, type Rule, type RuleInfo, type Watcher } from './rule.ts';
import { RULES } from './rules/index.ts';
import { SESSION_HEADER } from './rules/views/http.ts';
import { otherSide, type SeenMessage } from './seen.ts';
import type { TranscriptHeader, Side, TranscriptEvent } from './transcript.ts';
import { member } from './values.ts';

export type { Finding };

/** How one rule fared. If it was neither kept nor broken, it did not apply or could not be tried. */
export interface Verdict {
  rule: RuleInfo;
  kept: number;
  broken: number;
  /** In a report, one for each fault. */
  findings: Finding[];
  /** How many breaches came past the most findings that are kept. No baseline can excuse them. */
  unlisted?: number;
  /** What would let it be tried, if a probe for it could not be sent. */
  needs?: string;
}

/** A verdict for every rule, by id. Several judges may add to one. */
export type Verdicts = Map<string, Verdict>;

export const noVerdicts = (): Verdicts =>
  new Map(RULES.map((rule) => [rule.id, { rule: infoOf(rule), kept: 0, broken: 0, findings: [] }]));

/** What is remembered of one session. Over HTTP, a transcript may hold several, and they may overlap. */
interface JudgedSession {
  conversation: Conversation;
  watchers: Watcher[];
  /** Whether it has a session id. */
  isNamed?: boolean;
}

/** Judges one conversation, an event at a time, in bounded memory. */
export class Judge {
  readonly verdicts: Verdicts;
  /** The revisions that the server has spoken. */
  readonly revisions = new Set<RevisionName>();
  readonly #sides: readonly Side[];
  readonly #redactor: CheckRedactor;
  readonly #byName = new BoundedMap<string, JudgedSession>(200);
  readonly #byExchange = new BoundedMap<number, JudgedSession>(2_000);
  #session: JudgedSession;

  constructor(
    header: TranscriptHeader,
    sides: readonly Side[] = ['client', 'server'],
    verdicts = noVerdicts(),
    sha256?: Sha256,
    redactor = new CheckRedactor(),
  ) {
    this.#session = { conversation: new Conversation(header, undefined, sha256), watchers: watchers() };
    this.#sides = sides;
    this.#redactor = redactor;
    this.verdicts = verdicts;
  }

  see(event: TranscriptEvent): void {
    const session = (this.#session = this.#sessionOf(event));
    const { conversation } = session;
    const { from } = event;
    if (event.lost !== undefined && (event.message ?? event.raw) === undefined) {
      // The recorder lost a line, which may have been any request or answer. So no open request can be held against its
      // receiver, and the rules that remember earlier messages are switched off.
      for (const asked of [...conversation.unanswered('client'), ...conversation.unanswered('server')])
        asked.overdue = true;
      session.watchers = RULES.map((rule) => (rule.stateful ? {} : rule));
    }
    const messages = conversation.read(event);
    const revision = messages[0] ? messages[0].revision : conversation.revisionOf(event);
    this.#apply(from, revision, [event], 'event', (watcher) => watcher.event?.(event, conversation));

    for (const seen of messages) {
      if ((event.http || conversation.handshake.result) && conversation.startsSession(seen))
        session.watchers = watchers();
      const evidence = seen.request ? [seen.request.event, event] : [event];
      this.#apply(from, seen.revision, evidence, 'message', (watcher) => watcher.message?.(seen, conversation), seen);
      for (const index of NOTING) session.watchers[index]?.note?.(seen, conversation);
      conversation.note(seen);
      if (seen.from === 'server' && seen.revision) this.revisions.add(seen.revision.name);
    }

    if (event.waited === undefined) return;
    this.#apply(otherSide(from), revision, [event], 'waited', (watcher) => watcher.waited?.(event, conversation));
    for (const asked of conversation.unanswered(from)) {
      if (asked.overdue) continue;
      const owed = asked.revision?.handshake === false && !conversation.knowsStateless ? undefined : asked.revision;
      this.#apply(
        otherSide(from),
        owed,
        [asked.event, event],
        'silence',
        (watcher) => watcher.silence?.(asked, conversation),
        asked,
      );
      asked.overdue = true;
    }
  }

  /** An event that names no session, and is part of no exchange, belongs with the one before it. */
  #sessionOf({ http, message, madeUp }: TranscriptEvent): JudgedSession {
    const last = this.#session;
    if (!http || last.conversation.isSse) return last;
    const name = madeUp === 'session' ? undefined : http.headers?.[SESSION_HEADER];
    let session = (http.method ? name && this.#byName.get(name) : this.#byExchange.get(http.id)) || undefined;
    if (!session && http.method && (last.isNamed || last.conversation.handshake.request)) {
      const beside = () => new Conversation(last.conversation.header, last.conversation);
      if (name) session = { conversation: beside(), watchers: watchers() };
      // The last session's watchers see this `initialize` before `see` replaces them: a rule may be waiting for it.
      else if (member(message, 'method') === 'initialize')
        session = { conversation: beside(), watchers: last.watchers };
    }
    session ??= last;
    if (http.method) this.#byExchange.set(http.id, session);
    if (name) this.#byName.set(name, Object.assign(session, { isNamed: true }));
    return session;
  }

  /**
   * Runs one hook of every rule that binds `side`, and adds the outcomes to the verdicts. `events` are the evidence, and
   * `seen` is the message that is judged or that got no answer. The rules see these whole; a finding has no secret.
   */
  #apply(
    side: Side,
    revision: Revision | undefined,
    events: TranscriptEvent[],
    hook: keyof Watcher,
    check: (watcher: Watcher) => Outcome,
    seen?: SeenMessage,
  ) {
    if (!this.#sides.includes(side)) return;
    const redactor = this.#redactor;
    for (const { rule, index } of binding(side, revision, hook)) {
      const outcome = check(this.#session.watchers[index] ?? rule);
      const verdict = outcome === undefined ? undefined : this.verdicts.get(rule.id);
      if (!verdict || outcome === undefined) continue;
      const breaches = breachesOf(outcome);
      verdict[breaches.length > 0 ? 'broken' : 'kept']++;
      for (const breach of breaches) {
        const { see = [], spec = rule.spec } = breach;
        const found = cut(onOneLine(redactor.text(breach.found)));
        const offender = offenderOf(rule.id, breach, seen, redactor);
        const { pointer } = offender;
        const placeIn = (event: TranscriptEvent) =>
          event === seen?.event && pointer ? { value: redactor.value(seen.value), pointer } : undefined;
        const quote = () =>
          [...new Set([...see, ...events])]
            .sort((one, other) => one.line - other.line)
            .map((event) => quoteEvent(redactor.event(event), placeIn(event)));
        const finding: Finding = {
          side,
          revision: revision?.name,
          found,
          link: linkOf({ ...rule, spec }, revision?.name),
          lines: [],
          ...offender,
          ...(breach.case && { cases: [{ name: breach.case, found, lines: [] }] }),
          count: 1,
          revisions: revision ? [revision.name] : [],
        };
        if (!addFinding(verdict.findings, finding, quote)) verdict.unlisted = (verdict.unlisted ?? 0) + 1;
      }
    }
  }
}

const watchers = (): Watcher[] => RULES.map((rule) => rule.stateful?.() ?? rule);

/** One watcher of each rule, used only to see which hooks it has. */
const SAMPLES = watchers();
/** The indexes of the rules that have a `note` hook. */
const NOTING = SAMPLES.flatMap((watcher, index) => (watcher.note ? index : []));
const bindings = new Map<string, { rule: Rule; index: number }[]>();

/** The rules that bind a side in a revision and have this hook. Each list is made once, since every event needs it. */
function binding(side: Side, revision: Revision | undefined, hook: keyof Watcher) {
  const key = `${side} ${revision?.name} ${hook}`;
  const found =
    bindings.get(key) ??
    RULES.flatMap((rule, index) => {
      const holds = revision
        ? rule.revisions.includes(revision.name)
        : rule.early || rule.revisions.length === ALL.length;
      return holds && (rule.role === side || rule.role === 'both') && SAMPLES[index]?.[hook] ? { rule, index } : [];
    });
  bindings.set(key, found);
  return found;
}
