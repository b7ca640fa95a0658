// One row as it is drawn: an arrow between the two lifelines, under a label. Each kind has a word and a style of line
// of its own, so that none is told by colour alone.
import { dig, member } from '../check/values.ts';
import { type Child, counted, element } from './dom.ts';
import type { Row } from './rows.ts';

/** More than a row has room for. */
const MAX_LABEL = 160;

/** The words of a row: its name, such as a method, and a hint of what it holds. */
export function labelOf(row: Row): [name: string, hint: string] {
  const { kind, value, event, method = '', request } = row;
  const { http, waited, end, lost, raw } = event ?? {};
  const params = member(value, 'params');
  switch (kind) {
    case 'connection':
      return [row.connection, ''];
    case 'batch':
      return [counted((value as unknown[]).length, 'message'), ''];
    case 'text':
      return ['', short(row.inBatch ? value : (raw ?? value))];
    case 'error':
      return [short(dig(value, 'error', 'code')), short(dig(value, 'error', 'message'))];
    case 'cancellation':
      return [short(request?.method ?? method), short(member(params, 'reason'))];
    case 'http':
      return [short(http?.method ?? http?.status ?? (http?.closed ? 'closed' : 'event')), short(http?.body)];
    case 'aside':
      return [short(end ?? lost ?? `waited ${Math.round(waited ?? 0)} ms`), ''];
    default: {
      const hints = ['name', 'uri', 'message', 'protocolVersion', 'progress', 'data'].map((key) => member(params, key));
      const result = member(value, 'result');
      hints.push(dig(result, 'content', '0', 'text'), member(result, 'protocolVersion'), member(result, 'action'));
      const [question] = Object.values(Object(member(result, 'inputRequests')));
      hints.push(dig(question, 'params', 'message'));
      const failed = member(result, 'isError') === true ? 'isError: ' : '';
      return [short(method), failed + short(hints.find((hint) => hint !== undefined))];
    }
  }
}

/** The id that ties a row to others, as `#3`. */
export function idOf({ kind, value }: Row): string {
  const id = kind === 'cancellation' ? dig(value, 'params', 'requestId') : member(value, 'id');
  return id === undefined ? '' : `#${short(JSON.stringify(id))}`;
}

/** The contents of a row. */
export function drawRow(row: Row): HTMLElement {
  const { kind, event, owing, breaches } = row;
  const [name, hint] = labelOf(row);
  if (!event) return element('div.row.connection', {}, element('span.name', {}, name));
  const id = idOf(row);
  const level = ['MUST', 'SHOULD', 'ADVICE'].find((one) => breaches.some(({ rule }) => rule.level === one));
  const drawn = element(
    `div.row.${kind}.from-${event.from}`,
    {},
    element('span.line', {}, row.inBatch ? '' : String(event.line)),
    element(
      'span.lane',
      {},
      ...owing.flatMap((sides, after) => sides.map((side) => element(`i.owing.${side}.${after ? 'after' : 'before'}`))),
      element(
        'span.label',
        {},
        element('span.unseen', {}, `${event.from}: `),
        kind !== 'aside' && element('span.kind', {}, kind),
        id && element('span.id', {}, id),
        name && drawName(name),
        element('span.hint', {}, hint),
        drawExchange(row),
      ),
      element('i.arrow'),
    ),
    element('span.verdict', {}, level && element(`span.level.${level}`, {}, level)),
  );
  drawn.classList.toggle('in-batch', !!row.inBatch);
  drawn.classList.toggle('response', !!row.value && member(row.value, 'method') === undefined && id !== '');
  return drawn;
}

/** In a narrow window, a notification goes without the prefix that all of them share. */
function drawName(name: string): HTMLElement {
  const prefix = /^notifications\/(?=.)/.exec(name)?.[0] ?? '';
  return element('span.name', {}, prefix && element('span.roomy', {}, prefix), name.slice(prefix.length));
}

/** How a row travelled over HTTP, with the number that a request shares with its response or stream. */
function drawExchange({ event, exchange, kind, inBatch }: Row): Child {
  const http = event?.http;
  if (!http || inBatch) return undefined;
  const head = kind === 'http' ? undefined : (http.method ?? http.status);
  const [sign, words] =
    exchange?.isStream && !http.method ? ['≋', 'stream'] : ['⇄', `${head ? `${short(head)} in ` : ''}exchange`];
  return element('span.exchange', {}, `${sign} `, element('span.roomy', {}, `${words} `), String(http.id));
}

const short = (value: unknown): string =>
  (typeof value === 'string' ? value : (JSON.stringify(value) ?? '')).slice(0, MAX_LABEL);
