// A recording of the reader's own, judged and drawn. The browser reads the file, and sends it nowhere.
import { checkTranscript } from '../../check/report.ts';
import { readTranscript } from '../../check/transcript.ts';
import { messageOf } from '../../jsonrpc/errors.ts';
import { type Child, counted, element, fill } from '../dom.ts';
import { drawBrokenRule } from '../findings-view.ts';
import { TranscriptView } from '../transcript-view.ts';

const MAX_MEBIBYTES = 50;
/** The most findings that are listed under one rule. */
const MAX_LISTED = 100;

/** The part of the page that opens a file. */
export function recordingSection(): HTMLElement {
  const input = element('input', { type: 'file', ariaLabel: 'A recording' });
  const shown = element('div.recording');
  input.onchange = async () => {
    const [file] = input.files ?? [];
    if (!file) return;
    const refusal = (error: unknown) => [element('p.notice', { role: 'alert' }, `${file.name}: ${messageOf(error)}`)];
    fill(shown, await drawRecording(file).catch(refusal));
  };
  // Or the browser would not tell when the same file, since mended, is chosen again.
  input.onclick = () => (input.value = '');
  return element(
    'section',
    {},
    element('h2', {}, 'Your own recording'),
    element(
      'p.muted',
      {},
      'Open a transcript, such as ',
      element('code', {}, 'baremcp record'),
      ' writes. It stays in this browser.',
    ),
    element('p', {}, input),
    shown,
  );
}

async function drawRecording(file: File): Promise<Child[]> {
  const text = await textOf(file);
  const { events } = readTranscript(text);
  const { passed, failure, rules, notes } = await checkTranscript(text);
  const broken = rules.filter(({ findings }) => findings.length > 0);
  broken.sort((one, other) => Number(other.status === 'failed') - Number(one.status === 'failed'));
  const found = broken.flatMap(({ rule, findings }) => findings.map((finding) => ({ rule, finding })));
  const transcript = new TranscriptView([{ title: file.name, events, findings: found }]);
  document.onkeydown = (event) => {
    const isShown = transcript.element.offsetParent !== null;
    if (isShown) transcript.onKey(event);
  };
  const counts = `${counted(events.length, 'event')}, ${counted(found.length, 'finding')}`;
  return [
    element(
      `h3.${passed ? 'passed' : 'failed'}`,
      { role: 'status' },
      `${passed ? 'Passed' : 'Failed'}: ${file.name}, ${counts}`,
    ),
    ...[failure, ...notes].map((note) => note && element('p.notice', {}, note)),
    element('p', {}, transcript.shortcut),
    ...broken.map(({ rule, findings }) =>
      drawBrokenRule(
        { rule, findings: findings.slice(0, MAX_LISTED), more: Math.max(0, findings.length - MAX_LISTED) },
        transcript.openerOf,
      ),
    ),
    transcript.element,
  ];
}

async function textOf(file: File): Promise<string> {
  if (file.size > MAX_MEBIBYTES * 2 ** 20)
    throw new Error(`this page opens up to ${MAX_MEBIBYTES} MiB; use "baremcp check"`);
  const bytes = await file.arrayBuffer();
  try {
    // As a stream, since a recorder that was killed may have stopped within a character.
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes, { stream: true });
  } catch {
    throw new Error('the file is not UTF-8 (perhaps UTF-16 or a Windows code page); save it as UTF-8');
  }
}
