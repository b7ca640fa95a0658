// Keeping credentials out of a recording: members with telling names, bearer tokens, and values known to be secret.
// It goes by likeness, so a secret in plain prose gets through.
import { isObject } from '../jsonrpc/messages.ts';
import { Secrets } from './secrets.ts';
import { pointerTo } from './values.ts';

const REDACTED = '[redacted]';

/** The values that are remembered from messages, so that an echo of one is hidden too. */
const [MOST_LEARNED, LONGEST_LEARNED] = [100, 4096];

/** Whether a member, variable or flag of this name holds a credential. Tokens for progress and pages are none. */
export const isSecretName = (name: string): boolean =>
  /(pass(word|wd|phrase)|secret|(api|access|private|secret)key|authorization|cookie|credentials?|(?<!progress|page|next|continuation)token)$/i.test(
    name.replace(/[-_ ]/g, ''),
  );

export class Redactor {
  readonly #known = new Secrets();
  #learned = 0;

  constructor(secrets: Iterable<string>) {
    for (const secret of secrets) this.#add(secret);
  }

  /** A copy without credentials. The pointer of each place that was changed is added to `places`. */
  value(value: unknown, places: string[], pointer = '', name = ''): unknown {
    if (Array.isArray(value)) return value.map((item, index) => this.value(item, places, `${pointer}/${index}`, name));
    if (isObject(value)) {
      const members = Object.entries(value).map(([key, inner]) => {
        const shown = this.#known.hide(key);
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
    return this.#known
      .hide(named)
      .replace(/\b(Bearer +)(?![a-z]{1,16}\.?(?![\w.~+/=-]))[\w.~+/=-]{6,}/gi, `$1${REDACTED}`);
  }

  #learn(secret: string): string {
    if (secret.length <= LONGEST_LEARNED && !this.#known.has(secret) && this.#learned++ < MOST_LEARNED)
      this.#add(secret);
    return REDACTED;
  }

  #add(secret: string): void {
    const bare = secret.trim().replace(/^(Bearer|Basic|Token) +/i, '');
    if (REDACTED.includes(bare)) return;
    this.#known.add(bare, REDACTED);
    // In a raw line, or in JSON within a string, it stands escaped.
    if (this.#known.has(bare)) this.#known.add(JSON.stringify(bare).slice(1, -1), REDACTED);
  }
}
