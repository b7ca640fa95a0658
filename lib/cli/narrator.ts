// The demo's voice. It is told which lines should cross the wire, and shows each under its comment as it comes,
// but only if the line is what the comment says.
import { decode } from '../jsonrpc/messages.ts';
import { ARROWS, oneLine, out } from './terminal.ts';

/** A line that should come, and what to say about it. */
export interface Cue {
  from: 'client' | 'server';
  /** A method, an error's code, "isError" for a result that has it, or else "result". */
  kind: string | number;
  comment: string;
  /** Text that the line must hold. */
  holds: string[];
}

/** Lines that belong together. One with a title starts a step. */
export interface Passage {
  title?: string;
  cues: Cue[];
}

const cueFrom =
  (from: Cue['from']) =>
  (kind: Cue['kind'], comment: string, ...holds: string[]): Cue => ({ from, kind, comment, holds });

export const says = cueFrom('client');
export const answers = cueFrom('server');

export class Narrator {
  readonly #json: boolean;
  #cues: Cue[] = [];
  #fault?: string;

  /** With `json`, it prints one object for each line, and no prose. */
  constructor(json: boolean) {
    this.#json = json;
  }

  say(text: string): void {
    if (!this.#json) out.line(text);
  }

  /** Moves on to the next lines. Throws unless the last ones all came, as told. */
  expect({ title, cues }: Passage): void {
    const [missing] = this.#cues;
    const fault = this.#fault ?? (missing && `nothing came for "${missing.comment}"`);
    if (fault) throw new Error(`the demo went wrong: ${fault}`);
    this.#cues = [...cues];
    if (title) this.say(`\n${out.paint('bold', title)}`);
  }

  readonly hear = (from: Cue['from'], text: string): void => {
    if (this.#fault) return;
    const cue = this.#cues.shift();
    if (cue?.from !== from || cue.kind !== kindOf(text) || !cue.holds.every((part) => text.includes(part))) {
      this.#fault = `expected ${cue ? `"${cue.comment}"` : 'silence'}, but the ${from} sent ${text}`;
    } else if (this.#json) {
      out.line(oneLine({ from, message: JSON.parse(text) as unknown, comment: cue.comment }));
    } else {
      const failed = typeof cue.kind === 'number' || cue.kind === 'isError';
      const colour = from === 'client' ? 'cyan' : failed ? 'yellow' : 'green';
      const gap = from === 'client' ? '\n' : '';
      out.line(`${gap}  ${cue.comment}\n${out.paint(colour, `  ${ARROWS[from]} ${oneLine(text)}`)}`);
    }
  };
}

function kindOf(text: string): Cue['kind'] | undefined {
  const message = decode(text, {});
  if (Array.isArray(message) || message.kind === 'invalid') return undefined;
  if (message.kind !== 'response') return message.method;
  return message.error?.code ?? (message.result?.isError ? 'isError' : 'result');
}
