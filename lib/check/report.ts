// The outcome of a check, as plain data; and the check of a recording, which needs nothing but the judge.
import type { Sha256 } from './conversation.ts';
import type { RevisionName } from '../protocol/revisions.ts';
import type { BaselineEntry } from './baseline.ts';
import { CheckRedactor } from './check-redactor.ts';
import { onOneLine } from './evidence.ts';
import { withoutRepeats } from './findings.ts';
import { Judge, type Verdict, type Verdicts } from './judge.ts';
import { type Side, TranscriptReader } from './transcript.ts';

/** What a check found. `baremcp check --json` prints it. */
export interface Report {
  /** Something was judged, and no MUST was broken; nor, if strict, a SHOULD. What a baseline lists does not count. */
  passed: boolean;
  /** Why nothing could be judged, if so. */
  failure?: string;
  /** The revisions that were spoken. */
  revisions: RevisionName[];
  /** How many rules had each status. One that is `untried` did not apply or, if it has `needs`, could not be tried. */
  counts: Record<RuleReport['status'], number>;
  /** What could not be tried, and why. */
  notes: string[];
  rules: RuleReport[];
  /** The ids of the rules that were left out on request, if any were. */
  skipped?: string[];
  /** With a baseline: how many findings it lists and does not, and its entries that were not found again. */
  baseline?: { known: number; new: number; gone: BaselineEntry[] };
}

/** How one rule fared: `failed` if breaking it fails the check, and `warned` if not. */
export interface RuleReport extends Verdict {
  status: 'failed' | 'warned' | 'kept' | 'untried';
}

/** Judges a recording, both sides unless one is named: a whole text, or its lines. Rejects at a broken line. */
export async function checkTranscript(
  lines: string | Iterable<string> | AsyncIterable<string>,
  { strict, side, sha256 }: { strict?: boolean; side?: Side; sha256?: Sha256 } = {},
): Promise<Report> {
  const reader = new TranscriptReader();
  let judge: Judge | undefined;
  for await (const line of typeof lines === 'string' ? lines.split('\n') : lines) {
    const event = reader.read(line);
    if (event) (judge ??= new Judge(reader.end().header, side && [side], undefined, sha256)).see(event);
  }
  const { header, cutOff } = reader.end();
  const { verdicts, revisions } = judge ?? new Judge(header);
  const notes = cutOff ? [`line ${cutOff} stops short, and was left out`] : [];
  return reportOf(verdicts, { revisions: [...revisions], notes }, strict);
}

/** The findings are without secrets already. `redactor` takes them out of the rest. */
export function reportOf(
  verdicts: Verdicts,
  about: Pick<Report, 'revisions' | 'notes' | 'failure'>,
  strict?: boolean,
  redactor = new CheckRedactor(),
): Report {
  const shown = (text: string) => onOneLine(redactor.text(text));
  const rules = Array.from(verdicts.values(), (verdict): RuleReport => {
    const { rule, kept, broken } = verdict;
    const fails = rule.level === 'MUST' || (strict && rule.level === 'SHOULD');
    const status = broken > 0 ? (fails ? 'failed' : 'warned') : kept > 0 ? 'kept' : 'untried';
    const needs = status === 'untried' ? verdict.needs && shown(verdict.needs) : undefined;
    return { status, ...verdict, findings: withoutRepeats(verdict.findings), needs };
  });
  const counts = countStatuses(rules);
  const failure = about.failure ?? (counts.untried === rules.length ? 'there was no message to judge' : undefined);
  const passed = !failure && counts.failed === 0;
  return { passed, ...about, notes: about.notes.map(shown), failure: failure && shown(failure), counts, rules };
}

export function countStatuses(rules: readonly RuleReport[]): Report['counts'] {
  const counts = { failed: 0, warned: 0, kept: 0, untried: 0 };
  for (const { status } of rules) counts[status]++;
  return counts;
}
