// Writing a message by hand: a place to type it, some to start from, and the checker's verdict with the true answer.
import { linkOf } from '../../check/rule.ts';
import { member } from '../../check/values.ts';
import { isObject, type JsonObject } from '../../jsonrpc/messages.ts';
import { META_CAPABILITIES, META_VERSION, NEWEST, type Revision } from '../../protocol/revisions.ts';
import { type Child, element, fill, link, prose } from '../dom.ts';
import { drawText } from '../json-view.ts';
import type { Row } from '../rows.ts';
import type { Line } from './conversation.ts';

/** Requests to start from, by the label of their button. */
const EXAMPLES: Record<string, { method: string; params?: JsonObject }> = {
  'A good request': { method: 'tools/list' },
  'An unknown method': { method: 'tools/lsit' },
  'Bad params': { method: 'tools/call', params: { name: 42 } },
};

/** Well above the ids that the client takes, so that the reader's never meet them. */
const FIRST_ID = 101;

/** Put `element` into the page, and let it `hear` each line. */
export class Editor {
  readonly element: HTMLElement;
  readonly #text = element('textarea', { rows: 11, spellcheck: false, required: true, ariaLabel: 'Your message' });
  readonly #outcome = element('div.outcome', { role: 'status' });
  readonly #answers = element('div');
  readonly #edit = element('button', { type: 'button' }, 'The open message');
  #revision = NEWEST;
  /** The first id that has not been sent. */
  #id = FIRST_ID;
  #state: 'idle' | 'sending' | 'sent' = 'idle';

  constructor(send: (text: string) => void) {
    const starts = Object.entries(EXAMPLES).map(([label, request]) =>
      element('button', { type: 'button', onclick: () => this.#writeRequest(request) }, label),
    );
    const broken = element(
      'button',
      { type: 'button', onclick: () => (this.#text.value = '{"jsonrpc": "2.0", "id":') },
      'Not JSON',
    );
    const form = element(
      'form.editor',
      {},
      element('h3', {}, 'Send a message of your own'),
      element('div.controls', {}, element('span.muted', {}, 'Start from'), this.#edit, ...starts, broken),
      element(
        'div.halves',
        {},
        element(
          'div',
          {},
          this.#text,
          element(
            'div.controls',
            {},
            element('button.primary', {}, 'Send'),
            element('span.muted', {}, 'or Ctrl+Enter'),
          ),
        ),
        this.#outcome,
      ),
    );
    form.onsubmit = (event) => {
      event.preventDefault();
      this.#state = 'sending';
      // An id may be used only once, so one that was filled in moves on when it is sent again.
      this.#text.value = this.#text.value.replace(`"id": ${this.#id - 1},`, `"id": ${this.#id},`);
      if (this.#text.value.includes(`"id": ${this.#id},`)) this.#id++;
      send(this.#text.value);
    };
    this.#text.onkeydown = ({ key, ctrlKey, metaKey }) => {
      if (key === 'Enter' && (ctrlKey || metaKey)) form.requestSubmit();
    };
    this.element = form;
  }

  /** Starts over, for a new connection. */
  reset(revision: Revision): void {
    [this.#revision, this.#id, this.#state] = [revision, FIRST_ID, 'idle'];
    this.#writeRequest({ method: 'tools/list' });
    fill(this.#outcome, [
      element(
        'p.muted',
        {},
        'It goes to the server on this connection. Break it on purpose, and see what the server and the checker say.',
      ),
    ]);
  }

  /** Lets the reader start from this row, if the client sent it. */
  offer({ event, value }: Row): void {
    this.#edit.disabled = event?.from !== 'client';
    this.#edit.onclick = () => {
      const isRequest = isObject(value) && 'method' in value && 'id' in value;
      this.#text.value = event?.raw ?? JSON.stringify(isRequest ? { ...value, id: this.#id } : value, null, 2);
    };
  }

  /** Shows the verdict on the line that the reader sent, and what the server has sent since. */
  hear(line: Line): void {
    const hadAnswer = this.#state === 'sent' && this.#answers.querySelector('.json') !== null;
    if (this.#state === 'sending') {
      this.#state = 'sent';
      fill(this.#answers, [element('p.muted', {}, silenceAfter(line))]);
      fill(this.#outcome, [
        element('h4', {}, 'The checker'),
        ...this.#verdictOn(line),
        element('h4', {}, 'The server'),
        this.#answers,
      ]);
    } else if (this.#state === 'sent' && line.event.from === 'server') {
      this.#answers.querySelector('p')?.remove();
      this.#answers.append(drawText(line.text));
    } else return;
    // In a narrow window this lies below the editor. Later lines, such as progress, leave the page where it is.
    if (!hadAnswer) this.#outcome.scrollIntoView({ block: 'nearest' });
  }

  #verdictOn({ broken }: Line): Child[] {
    if (broken.length === 0) return [element('p', {}, '✓ Your message breaks no rule.')];
    return broken.map(({ rule, finding }) =>
      element(
        'div.breach',
        {},
        element(
          'p',
          {},
          element(`span.level.${rule.level}`, {}, rule.level),
          ' ',
          ...prose(rule.says),
          ' ',
          link(linkOf(rule, this.#revision.name), 'Read the spec'),
        ),
        finding && element('p', {}, element('b', {}, 'Found: '), finding.found),
      ),
    );
  }

  #writeRequest({ method, params }: { method: string; params?: JsonObject }): void {
    const { name, handshake } = this.#revision;
    const _meta = { [META_VERSION]: name, [META_CAPABILITIES]: {} };
    const request = { jsonrpc: '2.0', id: this.#id, method, params: handshake ? params : { ...params, _meta } };
    this.#text.value = JSON.stringify(request, null, 2);
  }
}

const silenceAfter = ({ event: { message } }: Line): string =>
  member(message, 'method') !== undefined && member(message, 'id') === undefined
    ? 'No answer: a message without an id is a notification.'
    : 'No answer so far.';
