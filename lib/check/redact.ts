// Keeping credentials out of a recording: members with telling names, bearer tokens, and values known to be secret.
// It goes by likeness, so a secret in plain prose gets through.
import { isObject } from '../jsonrpc/messages.ts';
import { pointerTo } from './values.ts';

const REDACTED = '[redacted]';

/** Shorter values, such as `true` or a port, would blot out ordinary words. */
const SHORTEST_SECRET = 6;

/** The values that are remembered from messages, so that an echo of one is hidden too. */
const [MOST_LEARNED, LONGEST_LEARNED] = [100, 4096];

/** Whether a member, variable or flag of this name holds a credential. Tokens for progress and pages are none. */
export const isSecretName = (name: string): boolean =>
  /(pass(word|wd|phrase)|secret|(api|access|private|secret)key|authorization|cookie|credentials?|(?<!progress|page|next|continuation)token)$/i.test(
    name.replace(/[-_ ]/g, ''),
  );

export class Redactor {
  /** The longest first, since one may hold another. */
  readonly #known: string[] = [];
  #learned = 0;

  constructor(secrets: Iterable<string>) {
    for (const secret of secrets) this.#add(secret);
  }

  /** A copy without credentials. The pointer of each place that was changed is added to `places`. */
  value(value: unknown, places: string[], pointer = '', name = ''): unknown {
    if (Array.isArray(value)) return value.map((item, index) => this.value(item, places, `${pointer}/${index}`, name));
    if (isObject(value)) {
      const members = Object.entries(value).map(([key, inner]) => {
        const shown = this.#withoutKnown(key);
        if (shown !== key) places.push(pointer);
        return [shown, this.value(inner, places, pointerTo(pointer, shown), key)];
      });
      return Object.fromEntries(members);
    }
    // The names that tie messages together are left whole, whatever they happen to contain.
    if (/^(\/\d+)?\/(id|method)$/.test(pointer) || value === '') return value;
    const isSecret = (typeof value === 'string' || typeof value === 'number') && isSecretName(name);
    const shown = isSecret ? this.#learn(String(value)) : typeof value === 'string' ? this.text(value) : value;
    if (shown !== value) places.push(pointer);
    return shown;
  }

  /** Any text without credentials. It may hold JSON, whole or broken, as a tool's result often does. */
  text(text: string): string {
    const hide = (whole: string, name: string, secret: string) =>
      isSecretName(name) ? whole.slice(0, -secret.length) + this.#learn(secret) : whole;
    const named = text
      .replace(/\\"([\w -]{1,64})\\" ?: ?\\"([^"\\]+)/g, hide)
      .replace(/"([\w -]{1,64})"\s*:\s*"((?:[^"\\]+|\\.){1,9999})/g, hide);
    // A word such as "authentication" is no token.
    return this.#withoutKnown(named).replace(
      /\b(Bearer +)(?![a-z]{1,16}\.?(?![\w.~+/=-]))[\w.~+/=-]{6,}/gi,
      `$1${REDACTED}`,
    );
  }

  #withoutKnown(text: string): string {
    return this.#known.reduce((rest, secret) => rest.replaceAll(secret, REDACTED), text);
  }

  #learn(secret: string): string {
    if (secret.length <= LONGEST_LEARNED && !this.#known.includes(secret) && this.#learned++ < MOST_LEARNED)
      this.#add(secret);
    return REDACTED;
  }

  #add(secret: string): void {
    const bare = secret.trim().replace(/^(Bearer|Basic|Token) +/i, '');
    if (bare.length < SHORTEST_SECRET || REDACTED.includes(bare)) return;
    // In a raw line, or in JSON within a string, it stands escaped.
    for (const form of [bare, JSON.stringify(bare).slice(1, -1)])
      if (!this.#known.includes(form)) this.#known.push(form);
    this.#known.sort((one, other) => other.length - one.length);
  }
}
