// The controls above a conversation that narrow it down: a search, and a choice of connection, method and finding.
import type { ConversationView } from './conversation-view.ts';
import { counted, element, fill } from './dom.ts';
import type { Row } from './rows.ts';

const ANY_FINDING = 'Any finding';

/** Filters the rows that a view has when this is made. */
export class Filters {
  readonly element: HTMLElement;
  readonly #view: ConversationView;
  readonly #search = element('input', { type: 'search', placeholder: 'Search  ( / )', ariaLabel: 'Search' });
  readonly #choices: Choice[];
  readonly #count = element('span.muted', { role: 'status' });
  /** What the search looks through, made when it is first needed. */
  readonly #texts = new WeakMap<Row, string>();

  constructor(view: ConversationView) {
    this.#view = view;
    this.#choices = [
      choice('Connection', 'All connections', view.rows, connectionsOf),
      choice('Method', 'All methods', view.rows, ({ method }) => (method === undefined ? [] : [method])),
      choice('Finding', 'All messages', view.rows, ({ breaches }) =>
        breaches.length > 0 ? [ANY_FINDING, ...breaches.map(({ rule }) => rule.id)] : [],
      ),
    ];
    const selects = this.#choices.map(({ select }) => select);
    const oninput = () => this.#apply();
    this.element = element('div.filters', { role: 'search', oninput }, this.#search, ...selects, this.#count);
    this.#search.onkeydown = ({ key }) => {
      if (key === 'Enter') this.#openFirst();
    };
    this.#apply();
  }

  /** Shows every row again. */
  reset(): void {
    this.#search.value = '';
    for (const { select } of this.#choices) select.selectedIndex = 0;
    this.#apply();
  }

  /** Gives the keyboard to the search. */
  focus(): void {
    this.#search.select();
    this.#search.focus();
  }

  #apply(): readonly Row[] {
    const words = this.#search.value.trim().toLowerCase();
    const tests = this.#choices.flatMap((one) => one.test() ?? []);
    // A quote or a backslash is found whether it is typed plainly or as JSON spells it.
    const spellings = [...new Set([words, JSON.stringify(words).slice(1, -1)])];
    if (words) tests.push((row) => spellings.some((spelling) => this.#textOf(row).includes(spelling)));
    const shown = this.#view.filter((row) => tests.every((passes) => passes(row)));
    const [some, all] = [shown, this.#view.rows].map((rows) => rows.filter(({ event }) => event).length);
    fill(this.#count, [tests.length > 0 && `${some?.toLocaleString('en')} of `, counted(all ?? 0, 'row')]);
    return shown;
  }

  #openFirst(): void {
    const [first] = this.#apply();
    if (!first) return;
    this.#view.open(first);
    this.#view.focus();
  }

  #textOf(row: Row): string {
    const { http, end, lost } = row.event ?? {};
    let text = this.#texts.get(row);
    if (text === undefined) {
      text = JSON.stringify([row.value, http, end, lost].filter((part) => part !== undefined)).toLowerCase();
      this.#texts.set(row, text);
    }
    return text;
  }
}

/** A recording is one connection, unless it holds HTTP sessions. */
const connectionsOf = ({ connection, exchange }: Row): string[] =>
  connection ? [connection] : exchange?.session ? [`Session ${exchange.session}`] : [];

interface Choice {
  select: HTMLSelectElement;
  /** Nothing, while all rows pass. */
  test(): ((row: Row) => boolean) | undefined;
}

/** A menu of the values that the rows have. It is hidden if there are none. */
function choice(name: string, all: string, rows: readonly Row[], valuesOf: (row: Row) => string[]): Choice {
  const values = [...new Set(rows.flatMap(valuesOf))];
  const select = element('select', { ariaLabel: name, hidden: values.length === 0 });
  for (const text of [all, ...values]) select.append(element('option', {}, text.slice(0, 80)));
  return {
    select,
    test() {
      const chosen = values[select.selectedIndex - 1];
      return chosen === undefined ? undefined : (row) => valuesOf(row).includes(chosen);
    },
  };
}
