// The page that `--html` prints: the verdict, the findings, and below them the conversation.
import { element, embeddedData, prose } from './dom.ts';
import { drawBrokenRule } from './findings-view.ts';
import type { ReportData } from './report-data.ts';
import { TranscriptView } from './transcript-view.ts';

const data = embeddedData() as ReportData;
const findings = data.broken.flatMap(({ rule, findings }) => findings.map((finding) => ({ rule, finding })));
const transcript = new TranscriptView(
  data.connections.map((connection, index) => ({
    ...connection,
    findings: findings.filter(({ finding }) => finding.connection === index),
  })),
  data.leftOut,
);

document.body.append(element('main', {}, drawVerdict(data), drawFindings(data), transcript.element));
document.onkeydown = (event) => transcript.onKey(event);

function drawVerdict({ subject, passed, failure, summary }: ReportData): HTMLElement {
  return element(
    'header',
    {},
    element('p.muted', {}, `baremcp · ${subject}`),
    element(`h1.${passed ? 'passed' : 'failed'}`, {}, passed ? 'Passed' : 'Failed'),
    // Counts would mislead when the check did not finish.
    ...(failure
      ? [element('p.notice', {}, `The check did not finish: ${failure}`)]
      : summary.map((line) => element('p', {}, line))),
    element('p', {}, transcript.shortcut),
  );
}

function drawFindings({ broken, lists, failure }: ReportData): HTMLElement {
  return element(
    'section.findings',
    {},
    broken.length > 0 && element('h2', {}, 'Findings'),
    broken.length === 0 && !failure && element('p.muted', {}, 'No rule was broken.'),
    ...broken.map((one) => drawBrokenRule(one, transcript.openerOf)),
    ...lists.map(([title, lines]) =>
      element(
        'details.list',
        {},
        element('summary', {}, `${title} (${lines.length})`),
        ...lines.map((line) => element('p', {}, ...prose(line))),
      ),
    ),
  );
}
