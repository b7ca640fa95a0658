// The sequence diagram: a list of rows that scrolls, of which only those in view are in the page. All rows have one
// height, so the scroll position says which those are. To the keyboard and to a screen reader it is a list box.
import { element, fill } from './dom.ts';
import { drawRow } from './row-view.ts';
import type { Row } from './rows.ts';

/** In pixels. The style sheet reads it as `--row`. */
const ROW_HEIGHT = 40;
/** How many rows are drawn beyond each edge, so that scrolling shows no gap. */
const SPARE_ROWS = 12;
/** While the scroll bar is dragged, each frame has all new rows. The spare ones wait until it has rested this long. */
const REST_MS = 100;

let diagrams = 0;

/** Draws rows, and lets one be selected. */
export class Diagram {
  readonly element: HTMLElement;
  readonly #scroller = element('div.rows', { tabIndex: 0, role: 'listbox', ariaLabel: 'Messages' });
  readonly #canvas = element('div.canvas');
  readonly #selectedId = `selected-row-${++diagrams}`;
  readonly #onSelect: (row: Row) => void;
  /** The rows that are in the page. One stays there while it is in view, so that a click on it is never lost. */
  readonly #drawn = new Map<number, HTMLElement>();
  #rows: readonly Row[] = [];
  #selected?: Row;
  #restTimer?: ReturnType<typeof setTimeout>;

  constructor(onSelect: (row: Row) => void) {
    this.#onSelect = onSelect;
    const heads = element('div.heads', { ariaHidden: 'true' }, element('b', {}, 'Client'), element('b', {}, 'Server'));
    this.element = element('div.diagram', {}, heads, this.#scroller);
    this.element.style.setProperty('--row', `${ROW_HEIGHT}px`);
    this.#scroller.append(this.#canvas);
    this.#scroller.onscroll = () => this.#onScroll();
    this.#scroller.onkeydown = (event) => this.#onKey(event);
    new ResizeObserver(() => this.#draw()).observe(this.#scroller);
  }

  /** Shows these rows in place of the last: around the selected row if it is among them, or else from the top. */
  show(rows: readonly Row[]): void {
    const isSameList = rows === this.#rows;
    this.#rows = rows;
    this.#canvas.style.height = `${rows.length * ROW_HEIGHT}px`;
    this.#drawn.clear();
    fill(this.#canvas, []);
    // A list that has only grown stays where the reader has scrolled it.
    if (!isSameList) this.#scrollTo(this.#selected);
    this.#draw();
  }

  /** Selects a row, and brings it into view. */
  select(row: Row | undefined): void {
    this.#selected = row;
    if (row) this.#scrollTo(row);
    this.#draw();
  }

  focus(): void {
    this.#scroller.focus({ preventScroll: true });
  }

  /** Scrolls by as little as shows the row, or, if it is far off, to put it in the middle. With no such row, to the top. */
  #scrollTo(row: Row | undefined): void {
    const top = Math.max(0, row ? this.#rows.indexOf(row) : 0) * ROW_HEIGHT;
    const { scrollTop, clientHeight } = this.#scroller;
    const nearest = Math.min(top, Math.max(scrollTop, top + ROW_HEIGHT - clientHeight));
    const isFar = Math.abs(nearest - scrollTop) > 2 * ROW_HEIGHT;
    this.#scroller.scrollTop = isFar ? top - (clientHeight - ROW_HEIGHT) / 2 : nearest;
  }

  #onScroll(): void {
    const { scrollTop, clientHeight } = this.#scroller;
    const edges = [scrollTop, scrollTop + clientHeight];
    const hasJumped = !edges.some((edge) => this.#drawn.has(Math.floor(edge / ROW_HEIGHT)));
    clearTimeout(this.#restTimer);
    if (hasJumped) this.#restTimer = setTimeout(() => this.#draw(), REST_MS);
    this.#draw(hasJumped ? 0 : SPARE_ROWS);
  }

  /** Reads the page before it changes it, so that the browser lays the page out once in a frame. */
  #draw(spareRows = SPARE_ROWS): void {
    const { scrollTop, clientHeight } = this.#scroller;
    const first = Math.max(0, Math.floor(scrollTop / ROW_HEIGHT) - spareRows);
    const end = Math.ceil((scrollTop + clientHeight) / ROW_HEIGHT) + spareRows;
    for (const [index, drawn] of this.#drawn) {
      if (index >= first && index < end) continue;
      drawn.remove();
      this.#drawn.delete(index);
    }
    const selected = this.#selected;
    this.#scroller.removeAttribute('aria-activedescendant');
    for (const [offset, row] of this.#rows.slice(first, end).entries()) {
      const drawn = this.#drawn.get(first + offset) ?? this.#add(row, first + offset);
      drawn.ariaSelected = String(row === selected);
      drawn.id = row === selected ? this.#selectedId : '';
      if (row === selected) this.#scroller.setAttribute('aria-activedescendant', drawn.id);
      drawn.classList.toggle('related', !!selected && (row.request ?? row) === (selected.request ?? selected));
    }
  }

  #add(row: Row, index: number): HTMLElement {
    const drawn = Object.assign(drawRow(row), {
      role: 'option',
      ariaPosInSet: String(index + 1),
      ariaSetSize: String(this.#rows.length),
      onclick: () => this.#onSelect(row),
    });
    drawn.style.top = `${index * ROW_HEIGHT}px`;
    this.#canvas.insertBefore(drawn, this.#firstAfter(index));
    this.#drawn.set(index, drawn);
    return drawn;
  }

  /** The page keeps the rows in their order, which is the order in which they are read aloud. */
  #firstAfter(index: number): HTMLElement | null {
    return this.#drawn.get(Math.min(...[...this.#drawn.keys()].filter((one) => one > index))) ?? null;
  }

  #onKey(event: KeyboardEvent): void {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const [rows, selected] = [this.#rows, this.#selected];
    const page = Math.floor(this.#scroller.clientHeight / ROW_HEIGHT);
    const steps = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, End: Infinity, Home: -Infinity };
    const step = (steps as Record<string, number | undefined>)[event.key];
    const index = (selected ? rows.indexOf(selected) : -1) + (step ?? 0);
    const partner = event.key === 'Enter' ? (selected?.request ?? selected?.outcome) : undefined;
    const next = step === undefined ? partner : rows[Math.max(0, Math.min(rows.length - 1, index))];
    if (!next) return;
    event.preventDefault();
    this.#onSelect(next);
  }
}
