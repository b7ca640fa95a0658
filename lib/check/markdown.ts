// A report as Markdown, for the summary of a CI job. All that a peer sent stands in code, where no markup is obeyed.
import { type BaselineEntry, entryOf } from './baseline.ts';
import { type Finding, newAmong, whereOf, whoAndWhen } from './findings.ts';
import type { Report, RuleReport } from './report.ts';
import { newlyBroken, summaryOf, untriedByNeed } from './summary.ts';
import { visible } from './values.ts';

/** How many findings of one rule are shown, and how many items of a list. */
const [MAX_FINDINGS, MAX_ITEMS] = [10, 100];

/** A report as Markdown: the summary, the new findings, and then what is known, gone or untried. */
export function formatMarkdown(report: Report): string {
  const { passed, failure, rules, baseline, notes } = report;
  const known = rules.flatMap(({ rule, findings }) =>
    findings.filter((one) => one.known).map((one) => describeEntry({ ...entryOf(rule.id, one), reason: one.reason })),
  );
  const untried = Array.from(untriedByNeed(report), ([needs, ids]) => `${code(needs)}: ${ids.map(code).join(', ')}`);
  return [
    `## MCP check: ${passed ? 'passed' : 'failed'}`,
    failure && code(failure),
    list(summaryOf(report)),
    ...newlyBroken(report).flatMap(describeRule),
    section('Gone, and still in the baseline', baseline?.gone.map(describeEntry) ?? []),
    section('Known', known),
    section('Could not be tried', untried),
    section('Notes', notes.map(code)),
  ]
    .filter(Boolean)
    .join('\n\n');
}

function describeRule({ rule, status, findings, unlisted = 0 }: RuleReport): string[] {
  const fresh = newAmong(findings);
  const more = Math.max(0, fresh.length - MAX_FINDINGS) + unlisted;
  return [
    `### ${rule.level} ${code(rule.id)}: ${status}`,
    `${rule.says} ([spec](${(fresh[0] ?? findings[0])?.link}))`,
    `**To mend it:** ${rule.remedy}`,
    ...fresh.slice(0, MAX_FINDINGS).flatMap(describeFinding),
    more > 0 ? `And ${more} more.` : '',
  ];
}

function describeFinding(finding: Finding): string[] {
  const where = whereOf(finding);
  // The end of a peer's stderr may have several lines. Indented, none can pass for another event.
  const quoted = finding.lines
    .map(({ from, text }) => `${from}: ${text.split(/\r?\n/).map(visible).join('\n  ')}`)
    .join('\n');
  const fence = backticksAround(quoted, 3);
  return [
    `Found, of the ${whoAndWhen(finding)}${where && `, in ${code(where)}`}: ${code(finding.found)}`,
    quoted && `${fence}text\n${quoted}\n${fence}`,
  ];
}

const describeEntry = ({ rule, subject, place, cases, reason }: BaselineEntry): string =>
  [rule, whereOf({ subject, place, cases }), reason].flatMap((part) => (part ? code(part) : [])).join(': ');

function list(items: string[]): string {
  const more = items.length > MAX_ITEMS ? [`and ${items.length - MAX_ITEMS} more`] : [];
  return [...items.slice(0, MAX_ITEMS), ...more].map((item) => `- ${item}`).join('\n');
}

const section = (title: string, items: string[]): string => (items.length > 0 ? `### ${title}\n\n${list(items)}` : '');

function code(text: string): string {
  const mark = backticksAround(text, 1);
  // The spaces, which are not shown, keep a backtick at either end apart from the mark.
  return mark.length > 1 ? `${mark} ${visible(text)} ${mark}` : `\`${visible(text)}\``;
}

/** A run of backticks longer than any in the text, which therefore cannot end it. */
const backticksAround = (text: string, fewest: number): string =>
  '`'.repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), fewest));
