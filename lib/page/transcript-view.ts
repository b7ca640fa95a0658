// A finished conversation under its filters, and the way into it from a finding and back.
import type { Finding } from '../check/findings.ts';
import type { RuleInfo } from '../check/rule.ts';
import type { TranscriptEvent } from '../check/transcript.ts';
import { ConversationView } from './conversation-view.ts';
import { element } from './dom.ts';
import { Filters } from './filters.ts';
import type { Opener } from './findings-view.ts';
import type { Row } from './rows.ts';

/** One connection, with the findings that quote its lines. */
export interface JudgedConnection {
  title: string;
  events: TranscriptEvent[];
  findings: { rule: RuleInfo; finding: Finding }[];
}

/** Put `element` into the page below the findings, and let it hear the page's keys. */
export class TranscriptView {
  readonly element: HTMLElement;
  /** A button for above the findings, which skips them. */
  readonly shortcut = element('button.link', { onclick: () => this.#enter() }, 'Go to the conversation');
  readonly #view = new ConversationView({ onUnfiltered: () => this.#filters.reset() });
  readonly #filters: Filters;
  /** The row at which each finding first showed. */
  readonly #rows = new Map<Finding, Row | undefined>();
  /** Where Escape leads back to. */
  #cameFrom?: HTMLElement;

  constructor(connections: JudgedConnection[], notices: string[] = []) {
    for (const { title, events, findings } of connections) {
      this.#view.beginConnection(connections.length > 1 ? title : '');
      for (const event of events) this.#view.append(event);
      for (const one of findings) this.#rows.set(one.finding, this.#view.addFinding(one));
    }
    this.#filters = new Filters(this.#view);
    this.element = element(
      'section.transcript',
      {},
      element('h2', {}, 'Conversation'),
      ...notices.map((sentence) => element('p.notice', {}, sentence)),
      this.#filters.element,
      this.#view.element,
    );
  }

  readonly openerOf: Opener = (finding) => {
    const row = this.#rows.get(finding);
    if (!row) return undefined;
    return () => {
      this.#enter();
      this.#view.open(row, finding);
    };
  };

  /** `/` goes to the search, and Escape back to the findings. */
  onKey(event: KeyboardEvent): void {
    const { key, target } = event;
    if (target instanceof HTMLSelectElement || (target instanceof HTMLInputElement && target.type === 'search')) return;
    if (key === 'Escape') this.#cameFrom?.focus();
    if (key !== '/') return;
    event.preventDefault();
    this.element.scrollIntoView();
    this.#filters.focus();
  }

  #enter(): void {
    this.#cameFrom = document.activeElement as HTMLElement;
    this.element.scrollIntoView();
    this.#view.focus();
  }
}
