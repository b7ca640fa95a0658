// Keeps the credentials that a user gave out of all that a check shows. A peer may repeat one anywhere, and the rules
// must judge what it really sent, so events stay whole inside the check. They are redacted on the way out: as findings,
// as notes, and as the copies that a trace, a page or a transcript is made from.
import { isObject } from '../jsonrpc/messages.ts';
import { ChunkRedactor } from '../protocol/redact-chunks.ts';
import { applyRedactions, type Redaction, Redactor } from '../protocol/redactor.ts';
import { bareSecret, REDACTED, SHORTEST_SECRET } from './redact.ts';
import type { HttpEventDetails, TranscriptEvent } from './transcript.ts';
import { isTooDeep, pointerTo } from './values.ts';

/** What stands wherever a text was shortened before it came here, as in the validator's issues. */
const CUT_MARK = '…';

/** More marks than a finding has room for. Further ones are a peer's own, and would only cost time. */
const MOST_CUTS = 500;

/** Less of a secret than this, beside a cut, tells nothing and may be any word's. */
const SHORTEST_REMNANT = 4;

/** Knows only the secrets that it is given. Were it to guess at more, a baseline would change with what a peer sends. */
export class CheckRedactor {
  readonly #known = new Redactor(SHORTEST_SECRET);
  readonly #spellings: string[];
  /** One long message may be quoted by many findings. */
  readonly #copies = new WeakMap<object, unknown>();

  constructor(secrets: Iterable<string> = []) {
    for (const given of secrets) {
      // A log may put something before each line of a key.
      for (const secret of [given, ...given.split('\n')].map(bareSecret)) {
        if (secret.length < SHORTEST_SECRET || REDACTED.includes(secret)) continue;
        // A finding has JSON Pointers, and may quote as JSON a text that holds JSON already.
        for (const form of [secret, pointerTo('', secret).slice(1), JSON.stringify(secret).slice(1, -1)])
          this.#known.add(form, REDACTED);
      }
    }
    this.#spellings = this.#known.spellings();
  }

  /** The text without secrets, and without what a cut has left of one. */
  text(text: string): string {
    if (this.#spellings.length === 0) return text;
    const remnants = text.includes(CUT_MARK) ? remnantsIn(text, this.#spellings) : [];
    return applyRedactions(text, [...this.#known.find(text), ...remnants]);
  }

  /** A JSON value without secrets, in the names of its members too. */
  value<T>(value: T): T {
    if (this.#spellings.length === 0) return value;
    if (typeof value !== 'object' || value === null) return this.#copy(value) as T;
    if (!this.#copies.has(value)) this.#copies.set(value, isTooDeep(value) ? REDACTED : this.#copy(value));
    return this.#copies.get(value) as T;
  }

  /** An event without secrets in the parts that a peer may have chosen. */
  event(event: TranscriptEvent): TranscriptEvent {
    if (this.#spellings.length === 0) return event;
    const shown = this.#withRedacted(event, ['message', 'raw', 'end']);
    const http: (HttpEventDetails & { oauth?: unknown }) | undefined = event.http;
    if (http) shown.http = this.#withRedacted(http, ['headers', 'body', 'sse', 'oauth']);
    return shown;
  }

  /** For a text that comes in chunks, such as a peer's stderr. */
  chunks(): ChunkRedactor {
    return new ChunkRedactor(this.#known);
  }

  #withRedacted<T extends object>(owner: T, keys: (keyof T)[]): T {
    const shown = { ...owner };
    for (const key of keys) if (owner[key] !== undefined) shown[key] = this.value(owner[key]);
    return shown;
  }

  #copy(value: unknown): unknown {
    if (Array.isArray(value)) return value.map((item) => this.#copy(item));
    if (isObject(value))
      return Object.fromEntries(Object.entries(value).map(([key, inner]) => [this.text(key), this.#copy(inner)]));
    if (typeof value !== 'string' && typeof value !== 'number') return value;
    const shown = this.text(String(value));
    return shown === String(value) ? value : shown;
  }
}

/** Where a text has the start of a secret before a cut, its end after one, or its middle between two. */
function remnantsIn(text: string, secrets: readonly string[]): Redaction[] {
  const found: Redaction[] = [];
  const add = (start: number, end: number) => {
    if (end - start >= SHORTEST_REMNANT) found.push({ start, end, placeholder: REDACTED });
  };
  let start = 0;
  for (const piece of text.split(CUT_MARK, MOST_CUTS)) {
    const end = start + piece.length;
    const [isCutBefore, isCutAfter] = [start > 0, end < text.length];
    for (const secret of secrets) {
      if (isCutBefore) add(start, start + overlapOf(secret, piece));
      if (isCutAfter) add(end - overlapOf(piece, secret), end);
      if (isCutBefore && isCutAfter && secret.includes(piece)) add(start, end);
    }
    start = end + CUT_MARK.length;
  }
  return found;
}

/** The length of the longest text that ends the first and starts the second. */
function overlapOf(first: string, second: string): number {
  let length = Math.min(first.length, second.length);
  while (!second.startsWith(first.slice(first.length - length))) length--;
  return length;
}
