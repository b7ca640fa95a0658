// One step on one revision: its conversation as a diagram, the server's questions, and the editor.
import { messageOf } from '../../jsonrpc/errors.ts';
import { REVISIONS, type Revision, revisionNamed } from '../../protocol/revisions.ts';
import { ConversationView } from '../conversation-view.ts';
import { element, fill, link } from '../dom.ts';
import { meaningOf } from '../meaning.ts';
import type { Row } from '../rows.ts';
import { type Line, LiveConversation } from './conversation.ts';
import { Editor } from './editor.ts';
import { askInForm } from './form.ts';
import type { Step } from './steps.ts';

const SPEC = 'https://modelcontextprotocol.io/specification';

/** Put `element` into the page, and `play` a step. */
export class Pane {
  readonly element: HTMLElement;
  readonly #version: string;
  readonly #choice: HTMLSelectElement;
  readonly #specLinks = element('span.muted');
  readonly #notice = element('p.notice', { hidden: true });
  readonly #questions = element('div', { ariaLive: 'polite' });
  /** The sentence on the open message. A screen reader always has it, and a narrow pane shows it above the diagram. */
  readonly #caption = element('p.caption', { ariaLive: 'polite' });
  readonly #view = new ConversationView({ onOpen: (row) => this.#onOpen(row) });
  readonly #editor = new Editor((text) => this.#send(text));
  #conversation?: LiveConversation;
  #opened?: Row;
  /** Whether each new line is opened, as it is once the reader has sent or answered something. */
  #isFollowing = false;

  constructor(revision: Revision, version: string, onRevision: () => void) {
    this.#version = version;
    const options = REVISIONS.map(({ name, handshake }) =>
      element('option', { value: name }, `${name} (${handshake ? 'handshake' : 'stateless'})`),
    );
    this.#choice = element('select', { onchange: onRevision }, ...options);
    this.revision = revision;
    this.element = element(
      'div.pane',
      {},
      element('div.controls', {}, element('label', {}, 'Revision ', this.#choice), this.#specLinks),
      this.#notice,
      this.#caption,
      this.#questions,
      this.#view.element,
      this.#editor.element,
    );
  }

  /** The revision that the reader has chosen. */
  get revision(): Revision {
    return revisionNamed(this.#choice.value) as Revision;
  }

  set revision({ name }: Revision) {
    this.#choice.value = name;
  }

  /** Plays a step afresh. Alone, it takes another revision if its own has nothing of the step. */
  play(step: Step, { isAlone }: { isAlone: boolean }): void {
    const other = isAlone ? step.insteadOf?.(this.revision) : undefined;
    const revision = other ?? this.revision;
    this.#tell(other && `${this.revision.name} has nothing like this step, so it is played on ${other.name}.`);
    const pages = Object.entries(step.spec(revision)).map(([title, page]) =>
      link(`${SPEC}/${revision.name}/${page}`, title),
    );
    fill(this.#specLinks, ['Spec: ', ...pages.flatMap((page) => [page, ' '])]);
    this.#conversation?.close();
    [this.#opened, this.#isFollowing] = [undefined, false];
    this.#view.clear();
    this.#editor.reset(revision);
    const conversation = new LiveConversation(step, revision, {
      onLine: (line) => this.#add(line, step),
      elicit: async (request, asking) => {
        const answer = await askInForm(this.#questions, request, asking);
        if (conversation !== this.#conversation) return answer;
        this.#isFollowing = true;
        // The form has gone, and had the keyboard.
        if (document.activeElement === document.body) this.#view.focus();
        return answer;
      },
    });
    this.#conversation = conversation;
    conversation.play(this.#version).catch((error: unknown) => {
      if (conversation === this.#conversation) this.#tell(`The client stopped: ${messageOf(error)}`);
    });
  }

  /** Opens the message after or before the open one. Gives false if there is none. */
  move(by: 1 | -1): boolean {
    const { rows } = this.#view;
    const row = this.#opened && rows[rows.indexOf(this.#opened) + by];
    if (row) this.#view.open(row);
    return row !== undefined;
  }

  /** Gives the keyboard to the server's question. Gives false if none waits for an answer. */
  focusQuestion(): boolean {
    const field = this.#questions.querySelector<HTMLElement>('select, input, button');
    field?.focus();
    return field !== null;
  }

  #add(line: Line, { isOnFraming }: Step): void {
    const wire = isOnFraming && line.cue ? line.text : undefined;
    const row = this.#view.append(line.event, { explanation: line.cue?.comment, wire });
    for (const { rule, finding } of line.broken) if (finding) this.#view.addFinding({ rule, finding }, line.event.line);
    this.#editor.hear(line);
    if (this.#isFollowing || (line.cue && !this.#opened)) this.#view.open(row);
  }

  #onOpen(row: Row): void {
    this.#opened = row;
    fill(this.#caption, [meaningOf(row)]);
    this.#editor.offer(row.request?.event?.from === 'client' && row.event?.from === 'server' ? row.request : row);
  }

  #send(text: string): void {
    this.#isFollowing = true;
    this.#conversation?.send(text);
  }

  #tell(notice: string | undefined): void {
    this.#notice.hidden = !notice;
    fill(this.#notice, [notice]);
  }
}
