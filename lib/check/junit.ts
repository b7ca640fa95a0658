// A report as JUnit XML, for a CI server: a test case for each rule.
import { type Finding, newAmong, whereOf, whoAndWhen } from './findings.ts';
import type { Report, RuleReport } from './report.ts';
import { visible } from './values.ts';

/** How many findings of one rule are shown, the new ones first. */
const MAX_SHOWN = 10;

/** A report as JUnit XML. An untried rule is skipped, and one that only warns passes with its findings as output. */
export function formatJunit({ rules, counts, failure }: Report): string {
  const cases = rules.map(
    (one) => `<testcase classname="${one.rule.level}" name="${xml(one.rule.id)}">${bodyOf(one)}</testcase>`,
  );
  if (failure) cases.push(`<testcase classname="baremcp" name="check"><error message="${xml(failure)}"/></testcase>`);
  const totals = `tests="${cases.length}" failures="${counts.failed}" errors="${failure ? 1 : 0}" skipped="${counts.untried}"`;
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuite name="baremcp check" ${totals}>`,
    ...cases.map((one) => `  ${one}`),
    '</testsuite>',
  ].join('\n');
}

function bodyOf({ status, rule, findings, needs }: RuleReport): string {
  const shown = [...newAmong(findings), ...findings.filter(({ known }) => known)].slice(0, MAX_SHOWN);
  const more = findings.length > shown.length ? [`And ${findings.length - shown.length} more.`] : [];
  const details = [...shown.flatMap(describeFinding), ...more, `To mend it: ${rule.remedy}`].map(xml).join('\n');
  return {
    failed: `<failure message="${xml(rule.says)}">${details}</failure>`,
    warned: `<system-out>${xml(rule.says)}\n${details}</system-out>`,
    untried: `<skipped message="${xml(needs ? `It could not be tried: ${needs}` : 'It did not apply')}"/>`,
    kept: '',
  }[status];
}

const describeFinding = (finding: Finding): string[] => [
  `${whoAndWhen(finding)}${finding.known ? ', known' : ''}: ${finding.found}`,
  ...(whereOf(finding) ? [`  in ${whereOf(finding)}`] : []),
  ...finding.lines.flatMap(({ line, from, text }) =>
    text.split(/\r?\n/).map((part, index) => (index === 0 ? `  line ${line}, ${from}: ${part}` : `    ${part}`)),
  ),
  `  ${finding.link}`,
];

const xml = (text: string): string => visible(text).replace(/[<>&"]/g, (one) => `&#${one.charCodeAt(0)};`);
