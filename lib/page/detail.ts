// An opened message: what it means, the rules that it breaks, and its JSON.
import type { Finding } from '../check/findings.ts';
import { type Child, counted, element, link, prose } from './dom.ts';
import { drawJson, drawText } from './json-view.ts';
import { meaningOf } from './meaning.ts';
import { idOf, labelOf } from './row-view.ts';
import { type RuleFinding, other, type Row } from './rows.ts';

/** The most findings that are spelled out at one message. The others are still marked in it. */
const MAX_BREACHES = 20;

/** Goes to a row, with all its findings or with only one. */
export type Open = (row: Row, only?: Finding) => void;

/** All that is said of a row. With `only`, its other findings are left out, so that their marks do not hide this one's. */
export function drawDetail(row: Row, open: Open, only?: Finding): Child[] {
  const { kind, event, value, request, outcome } = row;
  const breaches = row.breaches.filter(({ finding }) => !only || finding === only);
  const title = element(
    'h3',
    {},
    kind !== 'aside' && element('span.kind', {}, kind),
    ` ${idOf(row)} ${labelOf(row)[0]}`,
  );
  const meaning = element('p.meaning', {}, meaningOf(row));
  if (!event) return [title, meaning];
  const partner = request ?? outcome;
  const pointers = breaches.flatMap(({ finding }) => finding.pointer ?? []);
  const isJson = value !== undefined && (event.raw === undefined || row.inBatch);
  const unlisted = breaches.length - MAX_BREACHES;
  return [
    title,
    element(
      'p.muted',
      {},
      `Line ${event.line}, ${event.from}${kind === 'aside' ? '' : ` to ${other(event.from)}`}. `,
      partner && element('button.link', { onclick: () => open(partner) }, `Go to the ${partner.kind}`),
    ),
    meaning,
    (event.wrong ?? event.madeUp) !== undefined &&
      element('p.muted', {}, 'This is wrong on purpose, to see what the other side does with it.'),
    event.lost !== undefined && element('p.notice', {}, `Left out: ${event.lost}`),
    ...breaches.slice(0, MAX_BREACHES).map((breach) => drawBreach(breach, row, open, only !== undefined)),
    unlisted > 0 && element('p.muted', {}, `And ${unlisted} more.`),
    ...(row.wire ? [element('h4', {}, 'On the wire'), drawText(`${row.wire}↵`), element('h4', {}, 'Parsed')] : []),
    (isJson || (typeof value === 'object' && pointers.length > 0)) && drawJson(value, pointers),
    ...(event.raw !== undefined && !row.inBatch ? [element('h4', {}, 'As it was sent'), drawText(event.raw)] : []),
    event.end !== undefined && drawText(event.end),
    ...(event.http ? [element('h4', {}, 'HTTP'), drawJson(event.http)] : []),
  ];
}

function drawBreach({ rule, finding, evidence = [] }: RuleFinding, row: Row, open: Open, isOnly: boolean): HTMLElement {
  const { length } = row.breaches;
  const toggle = isOnly
    ? element('button.link', { onclick: () => open(row) }, `Show all ${counted(length, 'finding')} here`)
    : element('button.link', { onclick: () => open(row, finding) }, 'Show only this');
  return element(
    'div.breach',
    {},
    element(
      'p',
      {},
      element(`span.level.${rule.level}`, {}, rule.level),
      ' ',
      element('code', {}, rule.id),
      ' ',
      length > 1 && toggle,
    ),
    element('p', {}, ...prose(rule.says), ' ', link(finding.link, 'Read the spec')),
    element('p', {}, element('b', {}, 'Found: '), finding.found),
    finding.pointer && element('p', {}, element('b', {}, 'At: '), element('code', {}, finding.pointer)),
    evidence.length > 0 &&
      element(
        'p',
        {},
        element('b', {}, 'See also:'),
        ...evidence.flatMap((quoted) => [
          ' ',
          element('button.link', { onclick: () => open(quoted) }, `line ${quoted.event?.line}`),
        ]),
      ),
    element('p', {}, element('b', {}, 'To mend it: '), ...prose(rule.remedy)),
  );
}
