// The events that the page of a check shows: kept as they come, without credentials, up to the page's limits.
import { quoteEvent } from '../check/evidence.ts';
import type { Finding } from '../check/findings.ts';
import { redacted } from '../check/record.ts';
import { RecordingRedactor } from '../check/redact.ts';
import { type Transcript, type TranscriptEvent, type TranscriptHeader, TranscriptReader } from '../check/transcript.ts';
import { dig, parseBounded } from '../check/values.ts';
import type { ReportData } from '../page/report-data.ts';
import { META_VERSION } from '../protocol/revisions.ts';

/** What a page holds in all. Each member of a batch is a row too. */
const [MAX_ROWS, MAX_CHARACTERS] = [50_000, 32_000_000];
/** In an event that is longer than the first, each string is cut to the second. */
const [MAX_EVENT_CHARACTERS, CUT_CHARACTERS] = [1_000_000, 10_000];
/** How much of the end of a quote is looked for in a long message. */
const EXCERPT_CHARACTERS = 200;

/** An event as the page shows it, and the text by which a finding would quote it. */
interface KeptEvent {
  shown: TranscriptEvent;
  quote: string;
}

interface Connection {
  header?: TranscriptHeader;
  /** By line. */
  events: Map<number, KeptEvent>;
}

/** Collects the conversations of one check. */
export class PageEvents {
  readonly #redactor = new RecordingRedactor([]);
  readonly #connections: Connection[] = [];
  #rows = 0;
  #characters = 0;
  #dropped = 0;
  #shortened = 0;

  /** The events that follow belong to a new connection. */
  begin(header?: TranscriptHeader): void {
    if (this.#dropped === 0) this.#connections.push({ header, events: new Map() });
  }

  /** Keeps an event of the current connection, if there is room. */
  add(event: TranscriptEvent): void {
    if (this.#dropped > 0 || !this.#keep(event)) this.#dropped++;
  }

  /** Gives false if there is no room. */
  #keep(event: TranscriptEvent): boolean {
    const whole = { ...redacted(event, this.#redactor), line: event.line, ignore: undefined };
    const length = JSON.stringify(whole).length;
    const shown = length > MAX_EVENT_CHARACTERS ? shortened(whole, length) : whole;
    const value = valueOf(shown);
    this.#rows += 1 + (Array.isArray(value) ? value.length : 0);
    this.#characters += shown === whole ? length : JSON.stringify(shown).length;
    if (this.#rows > MAX_ROWS || this.#characters > MAX_CHARACTERS) return false;
    if (shown !== whole) this.#shortened++;
    this.#connections.at(-1)?.events.set(event.line, { shown, quote: quoteEvent(event).text });
    return true;
  }

  /** Keeps a whole connection. */
  addTranscript({ header, events }: Transcript): void {
    this.begin(header);
    for (const event of events) this.add(event);
  }

  /** Passes the lines of a recording on, and keeps their events. */
  async *tap(lines: AsyncIterable<string>): AsyncGenerator<string> {
    const reader = new TranscriptReader();
    this.begin();
    for await (const line of lines) {
      const event = reader.read(line);
      if (event) this.add(event);
      yield line;
    }
  }

  /** Any text of the report, without the credentials that the events held. */
  redact(text: string): string {
    return this.#redactor.text(text);
  }

  /** The index of the connection that a finding quotes. Each counts its lines anew, so their text must tell. */
  connectionOf({ lines, scenario, revision }: Finding): number | undefined {
    const isOnly = this.#connections.length === 1 && this.#dropped === 0;
    const holders = this.#connections.filter(
      ({ header, events }) =>
        header?.scenario === scenario &&
        lines.length > 0 &&
        lines.every(({ line, text }) => events.has(line) && (isOnly || this.#isQuoted(events.get(line), text))),
    );
    const holder = holders.find((one) => revisionOf(one) === revision) ?? holders[0];
    return holder && this.#connections.indexOf(holder);
  }

  /** A long message may be quoted around the offending place, with a mark at each cut. Then its excerpt must tell. */
  #isQuoted(kept: KeptEvent | undefined, text: string): boolean {
    if (!kept?.quote.endsWith('…') || kept.quote === text) return kept?.quote === text;
    const excerpt = this.redact(text).slice(-EXCERPT_CHARACTERS - 1, -1);
    return excerpt.length === EXCERPT_CHARACTERS && !!JSON.stringify(valueOf(kept.shown))?.includes(excerpt);
  }

  /** What was kept, and what was not. */
  contents(): Pick<ReportData, 'connections' | 'leftOut'> {
    const connections = this.#connections.map((connection, index) => ({
      title: [`Connection ${index + 1}`, revisionOf(connection), connection.header?.scenario]
        .filter(Boolean)
        .join(' · '),
      events: Array.from(connection.events.values(), ({ shown }) => shown),
    }));
    const leftOut = [
      this.#dropped > 0 &&
        `Events left out at the end: ${figure(this.#dropped)}. A page holds ${figure(MAX_ROWS)} rows or ${figure(MAX_CHARACTERS)} characters. All were judged.`,
      this.#shortened > 0 &&
        `Messages shortened: ${figure(this.#shortened)}. Each had more than ${figure(MAX_EVENT_CHARACTERS)} characters, and was judged whole.`,
    ];
    return { connections, leftOut: leftOut.filter((one) => one !== false) };
  }
}

const valueOf = ({ message, raw }: TranscriptEvent): unknown => (raw === undefined ? message : parseBounded(raw));

const figure = (count: number): string => count.toLocaleString('en');

/** An event with its long strings cut or, if it is still too long, with the start of its message as text. */
function shortened(event: TranscriptEvent, length: number): TranscriptEvent {
  const cut = (text: string) => (text.length > CUT_CHARACTERS ? `${text.slice(0, CUT_CHARACTERS)}…` : text);
  const text = JSON.stringify(event, (_, value: unknown) => (typeof value === 'string' ? cut(value) : value));
  const lost = `most of its ${figure(length)} characters, for which the page has no room`;
  if (text.length <= MAX_EVENT_CHARACTERS) return { ...(JSON.parse(text) as TranscriptEvent), lost };
  return { line: event.line, from: event.from, raw: cut(JSON.stringify(event.message ?? event.http) ?? ''), lost };
}

/** The revision that was played, or else the first that the client named. */
function revisionOf({ header, events }: Connection): string | undefined {
  if (header?.revision) return header.revision;
  for (const { shown } of events.values()) {
    const params = dig(valueOf(shown), 'params');
    const named = dig(params, 'protocolVersion') ?? dig(params, '_meta', META_VERSION);
    if (shown.from === 'client' && typeof named === 'string') return named;
  }
  return undefined;
}
