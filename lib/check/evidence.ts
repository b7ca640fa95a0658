// The lines that a finding quotes. A long one is cut to a readable length, around the offending place if that is known.
import type { Side, TranscriptEvent } from './transcript.ts';
import { stepsOf } from './values.ts';

const MAX_QUOTE = 400;
/** How much of what comes before the offending place is shown. */
const LEAD = 120;

/** An event as a finding quotes it. `place` is the offending message, if this event holds it, and a pointer into it. */
export function quoteEvent(
  { line, from, message, raw, http, waited, end }: TranscriptEvent,
  place?: { value: unknown; pointer: string },
): { line: number; from: Side; text: string } {
  const head = http?.method ?? http?.status;
  const aside =
    waited === undefined ? (end ?? (http?.closed && 'closed the response')) : `waited ${Math.round(waited)} ms`;
  const body = raw ?? JSON.stringify(message) ?? '';
  const parts = [
    head && cut(`${head} ${JSON.stringify(http?.headers ?? {})}`),
    place && body.length > MAX_QUOTE
      ? cut(JSON.stringify(place.value), offsetOf(place.value, stepsOf(place.pointer)) - LEAD)
      : cut(body),
    aside && cut(`(${aside})`),
  ];
  return { line, from, text: parts.filter(Boolean).join(' ') };
}

/** A readable length of a text, from `start` if it is too long. */
export function cut(text: string, start = 0): string {
  if (text.length <= MAX_QUOTE) return text;
  const from = Math.max(0, Math.min(start, text.length - MAX_QUOTE));
  return excerpt(text, from, from + MAX_QUOTE);
}

/** A part of a text, with a mark at each end that is cut. It is a copy, since a slice keeps its whole string. */
export function excerpt(text: string, start: number, end: number): string {
  const part = text.slice(start, end).split('').join('');
  return `${start > 0 ? '…' : ''}${part}${end < text.length ? '…' : ''}`;
}

/** A text of several lines, such as the end of a peer's stderr, as part of a sentence: each break becomes ` ⏎ `. */
export const onOneLine = (text: string): string =>
  text.includes('\n')
    ? text
        .split('\n')
        .map((line) => line.trim())
        .filter(Boolean)
        .join(' ⏎ ')
    : text;

/** Where a path leads in a value's JSON text. If a member is missing, that is where its owner starts. */
function offsetOf(value: unknown, [step, ...rest]: readonly string[]): number {
  if (step === undefined || typeof value !== 'object' || value === null) return 0;
  let offset = 1;
  for (const [key, inner] of Object.entries(value)) {
    if (!Array.isArray(value)) offset += JSON.stringify(key).length + 1;
    if (key === step) return offset + offsetOf(inner, rest);
    offset += (JSON.stringify(inner) ?? '').length + 1;
  }
  return 0;
}
