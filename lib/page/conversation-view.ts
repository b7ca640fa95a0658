// A conversation on the page: the sequence diagram, and beside it the message that is open. Events and findings may be
// added at any time, so it serves a finished recording and a conversation that is still going on.
import type { Finding } from '../check/findings.ts';
import type { TranscriptEvent } from '../check/transcript.ts';
import { dig, stepsOf } from '../check/values.ts';
import { drawDetail, type Open } from './detail.ts';
import { Diagram } from './diagram.ts';
import { element, fill } from './dom.ts';
import { type RuleFinding, type Row, RowBuilder } from './rows.ts';

const HELP =
  'Choose a message to see its JSON and what it means. ↑ and ↓ move, and Enter goes between a request and its response.';

/** How a view behaves. */
export interface ConversationOptions {
  /** Called when a row is opened. */
  onOpen?(row: Row): void;
  /** Called when the filter is dropped, to open a row that it hid. */
  onUnfiltered?(): void;
}

/** Put `element` into the page. Its height is the CSS variable `--conversation-height`. */
export class ConversationView {
  readonly element: HTMLElement;
  readonly #options: ConversationOptions;
  readonly #diagram = new Diagram((row) => this.open(row));
  readonly #detail = element('section.detail', { tabIndex: 0, ariaLabel: 'The open message' });
  #rows: Row[] = [];
  #builder = new RowBuilder('');
  /** The rows of the current connection, by line. */
  #byLine = new Map<number, Row[]>();
  #filter?: (row: Row) => boolean;
  #opened?: Row;
  #isStale = false;

  constructor(options: ConversationOptions = {}) {
    this.#options = options;
    this.element = element('div.conversation', {}, element('div.panes', {}, this.#diagram.element, this.#detail));
    this.clear();
  }

  /** Every row, whether the filter shows it or not. */
  get rows(): readonly Row[] {
    return this.#rows;
  }

  /** Removes everything. */
  clear(): void {
    [this.#rows, this.#opened] = [[], undefined];
    this.beginConnection();
    this.#diagram.select(undefined);
    fill(this.#detail, [element('p.muted', {}, HELP)]);
  }

  /** The events that follow belong to a new connection. With a title, it gets a row. */
  beginConnection(title = ''): void {
    this.#builder = new RowBuilder(title);
    this.#byLine = new Map();
    if (title) this.#rows.push({ kind: 'connection', connection: title, owing: [[], []], breaches: [] });
    this.#changed();
  }

  /** Adds an event, and gives its first row. The tour adds what it has to say of it. */
  append(event: TranscriptEvent, notes?: Pick<Row, 'explanation' | 'wire'>): Row {
    const rows = this.#builder.rowsOf(event);
    for (const row of rows) this.#rows.push(row);
    this.#byLine.set(event.line, rows);
    // An open request now has a response to lead to.
    if (this.#opened?.outcome?.event === event) this.#drawDetail(this.#opened);
    this.#changed();
    return Object.assign(rows[0] as Row, notes);
  }

  /** Marks a finding at a line of the current connection, by default the last that it quotes. Gives the row, if any. */
  addFinding(breach: RuleFinding, line?: number): Row | undefined {
    const quoted = breach.finding.lines.flatMap((one) => this.#byLine.get(one.line)?.[0] ?? []);
    // Of a silence, what tells most is the message that got no answer.
    const last = quoted.findLast(({ event }) => event?.waited === undefined) ?? quoted.at(-1);
    const [whole, ...members] = this.#byLine.get(line ?? last?.event?.line ?? 0) ?? [];
    // In a batch, the pointer starts at a member, and does not say at which.
    const steps = stepsOf(breach.finding.pointer ?? '');
    const holders = members.filter(({ value }) => steps.length > 0 && dig(value, ...steps) !== undefined);
    const row = holders.length === 1 ? holders[0] : whole;
    row?.breaches.push({ ...breach, evidence: quoted.filter((one) => one !== whole) });
    if (row && row === this.#opened) this.#drawDetail(row);
    this.#changed();
    return row;
  }

  /** Shows only the rows that pass, or all. Gives those that are shown. */
  filter(passes?: (row: Row) => boolean): readonly Row[] {
    this.#filter = passes;
    return this.#redraw();
  }

  /** Selects a row, scrolls to it, and shows its detail: with all its findings, or with `only` one. */
  open(row: Row, only?: Finding): void {
    if (this.#filter?.(row) === false) {
      this.filter();
      this.#options.onUnfiltered?.();
    }
    if (this.#isStale) this.#redraw();
    this.#opened = row;
    this.#diagram.select(row);
    this.#drawDetail(row, only);
    this.#options.onOpen?.(row);
  }

  /** Gives the keyboard to the diagram. */
  focus(): void {
    this.#diagram.focus();
  }

  #drawDetail(row: Row, only?: Finding): void {
    const goTo: Open = (other, finding) => {
      this.open(other, finding);
      this.focus();
    };
    fill(this.#detail, drawDetail(row, goTo, only));
    // Among several findings, no one place is the place to look.
    const mark = only || row.breaches.length === 1 ? this.#detail.querySelector('mark') : null;
    this.#detail.scrollTop = mark ? mark.offsetTop - this.#detail.clientHeight + 80 : 0;
  }

  /** Many changes in a row are drawn once. */
  #changed(): void {
    if (this.#isStale) return;
    this.#isStale = true;
    queueMicrotask(() => {
      if (this.#isStale) this.#redraw();
    });
  }

  #redraw(): readonly Row[] {
    this.#isStale = false;
    const shown = this.#filter ? this.#rows.filter(this.#filter) : this.#rows;
    this.#diagram.show(shown);
    return shown;
  }
}
