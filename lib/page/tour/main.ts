// The page of `baremcp demo --web`: the steps of the tour, each played by the library itself in one pane or two.
import { NEWEST, NEWEST_HANDSHAKE, revisionNamed } from '../../protocol/revisions.ts';
import { element, embeddedData, fill } from '../dom.ts';
import { Pane } from './pane.ts';
import { recordingSection } from './recording.ts';
import { STEPS, type Step, type TourData } from './steps.ts';

const { version, revision, sources } = embeddedData() as TourData;

const [first, second] = [
  new Pane(revisionNamed(revision) ?? NEWEST_HANDSHAKE, version, play),
  new Pane(NEWEST, version, play),
];
const compare = element('input', { type: 'checkbox', onchange: toggleComparison });
const heading = element('div', { ariaLive: 'polite' });
const sourceLinks = element('p.muted');
const sourceDialog = element('dialog', { ariaLabel: 'Source' });
const back = element('button', { onclick: () => move(-1) }, '← Back');
const next = element('button.primary', { onclick: () => move(1) }, 'Next →');
const links = STEPS.map((step, at) => element('a', { href: `#${at + 1}` }, step.title));
const recordingLink = element('a', { href: '#recording' }, 'Your own recording');
const nav = element('nav', { ariaLabel: 'Steps' }, ...links, recordingLink);
const recording = recordingSection();
const tour = element(
  'section',
  {},
  element(
    'div.step',
    {},
    element('div', {}, heading, sourceLinks),
    element('div.controls', {}, element('label', {}, compare, ' Side by side'), back, next),
  ),
  element('div.revisions', {}, first.element, second.element),
);

document.body.append(
  element(
    'header',
    {},
    element('h1', {}, 'The Model Context Protocol, live'),
    element(
      'p.muted',
      {},
      "baremcp's own client and server run in this page. Next takes you through what they say, a message at a time.",
    ),
  ),
  nav,
  element('main', {}, tour, recording),
  sourceDialog,
);
addEventListener('hashchange', play);
play();

/** The address holds the step, so that the browser's history and a link to a step both work. */
function stepIndex(): number {
  const index = Number(location.hash.slice(1)) - 1;
  return STEPS[index] ? index : 0;
}

function play(): void {
  const isRecording = location.hash === '#recording';
  const current = isRecording ? recordingLink : links[stepIndex()];
  for (const link of [...links, recordingLink]) link.ariaCurrent = link === current ? 'step' : null;
  // In a narrow window, the list of steps is one row that scrolls.
  nav.scrollLeft = (current?.offsetLeft ?? 0) - nav.clientWidth / 4;
  // The Next button is about to be hidden, and the keyboard must not be lost with it.
  if (isRecording) recordingLink.focus();
  [tour.hidden, recording.hidden, second.element.hidden] = [isRecording, !isRecording, !compare.checked];
  const step = STEPS[stepIndex()] as Step;
  fill(heading, [element('h2', {}, step.title), element('p', {}, step.about)]);
  const buttons = step.sources.map((file) =>
    element('button.link', { onclick: () => showSource(file) }, `lib/${file}`),
  );
  fill(sourceLinks, ['Source: ', ...buttons.flatMap((button) => [button, ' '])]);
  first.play(step, { isAlone: !compare.checked });
  if (compare.checked) second.play(step, { isAlone: false });
}

function toggleComparison(): void {
  if (second.revision === first.revision) second.revision = first.revision.handshake ? NEWEST : NEWEST_HANDSHAKE;
  play();
}

/** Opens the next or the last message in each pane. If there is none, it goes to an open question, or to that step. */
function move(by: 1 | -1): void {
  const panes = compare.checked ? [first, second] : [first];
  if (panes.map((pane) => pane.move(by)).includes(true)) return;
  if (by === 1 && panes.some((pane) => pane.focusQuestion())) return;
  const index = stepIndex() + by;
  if (index >= 0) location.hash = STEPS[index] ? `#${index + 1}` : '#recording';
}

function showSource(file: string): void {
  const lines = (sources[file] ?? '').trimEnd().split(/\r?\n/);
  const isComment = (line: string) => /^\s*(\/\/|\/?\*)/.test(line);
  fill(sourceDialog, [
    element(
      'div.step',
      {},
      element('h3', {}, `lib/${file}`),
      element('button', { onclick: () => sourceDialog.close() }, 'Close'),
    ),
    element(
      'pre',
      { tabIndex: 0 },
      ...lines.map((line) => element(isComment(line) ? 'span.muted' : 'span', {}, `${line}\n`)),
    ),
  ]);
  sourceDialog.showModal();
}
