// From a line on the wire to what a transcript keeps of it: a message where JSON gives it back faithfully, and
// otherwise its text.
import { isObject } from '../jsonrpc/messages.ts';
import type { RecordingRedactor } from './redact.ts';
import { isTooDeep, withDepthCut } from './values.ts';
import type { WireEvent } from './wire.ts';

export function contentOf(line: string): Pick<WireEvent, 'message' | 'raw'> {
  try {
    const message: unknown = JSON.parse(withDepthCut(line));
    if (!isTooDeep(message) && isFaithful(line, message)) return { message };
  } catch {
    // What is not JSON is kept too.
  }
  return { raw: line };
}

/** The event without credentials. Their places are added to `ignore`, since a live peer will not send a placeholder. */
export function redacted(event: WireEvent, redactor: RecordingRedactor): WireEvent {
  const { message, raw, end, http } = event;
  const places: string[] = [];
  const shown = { ...event };
  if (http?.headers) shown.http = { ...http, headers: redactor.value(http.headers, []) as typeof http.headers };
  if (typeof http?.body === 'string') shown.http = { ...http, ...shown.http, body: redactor.text(http.body) };
  if (raw !== undefined) shown.raw = redactor.text(raw);
  if (end !== undefined) shown.end = redactor.text(end);
  if (message !== undefined) {
    // Twice, since a secret may stand in a text before the member that names it.
    redactor.value(message, []);
    shown.message = redactor.value(message, places);
  }
  if (places.length > 0) shown.ignore = [...new Set([...(event.ignore ?? []), ...places])];
  return shown;
}

/** Whether parsing lost no member to another of the same name, and no digit. Spacing and escapes do not count. */
function isFaithful(line: string, value: unknown): boolean {
  if (JSON.stringify(value) === line) return true;
  const bare = line.replace(/\\./g, '').replace(/"[^"]*"/g, '');
  return bare.split(':').length - 1 === membersIn(value) && (bare.match(/-?\d[\d.e+-]*/gi) ?? []).every(isExact);
}

function membersIn(value: unknown): number {
  if (typeof value !== 'object' || value === null) return 0;
  const inner = Object.values(value);
  return inner.reduce<number>((sum, one) => sum + membersIn(one), isObject(value) ? inner.length : 0);
}

function isExact(text: string): boolean {
  const number = Number(text);
  if (text.length > 400 || !Number.isFinite(number) || Object.is(number, -0)) return false;
  const digits = (written: string) => written.replace(/e.*|\D/gi, '').replace(/^0+|0+$/g, '');
  return /[.e]/i.test(text) ? digits(text) === digits(String(number)) : text === String(number);
}
