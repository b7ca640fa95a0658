// Finding the credentials in a recording: the values of members with names such as `password`, bearer tokens, and
// values that are known to be secret. A secret that is none of these, such as one in plain prose, gets through.
import { isObject } from '../jsonrpc/messages.ts';
import { applyRedactions, type Redaction, Redactor } from '../protocol/redactor.ts';
import { pointerTo } from './values.ts';

export const REDACTED = '[redacted]';

/** A shorter value is not searched for. */
export const SHORTEST_SECRET = 6;

/** A credential found in a message is remembered, so that its repeats are hidden too. These bound that memory. */
const MOST_LEARNED = 100;
const LONGEST_LEARNED = 4096;

/** A member's name and its string value in JSON text: as it stands, and escaped within another string. */
const MEMBERS = [/"([\w -]{1,64})"\s*:\s*"((?:[^"\\]+|\\.){1,9999})/g, /\\"([\w -]{1,64})\\" ?: ?\\"([^"\\]+)/g];

/** The token after `Bearer`, unless it is an ordinary word, as in "Bearer authentication". */
const BEARER = /\bBearer +(?![a-z]{1,16}\.?(?![\w.~+/=-]))([\w.~+/=-]{6,})/gi;

/** Whether a member, variable or flag of this name holds a credential. Tokens for progress and pages are none. */
export const isSecretName = (name: string): boolean =>
  /(pass(word|wd|phrase)|secret|(api|access|private|secret)key|authorization|cookie|credentials?|(?<!progress|page|next|continuation)token)$/i.test(
    name.replace(/[-_ ]/g, ''),
  );

/** A credential without the scheme that a header puts before it. */
export const bareSecret = (secret: string): string => secret.trim().replace(/^(Bearer|Basic|Token) +/i, '');

/** Redacts the messages of one recording, and learns further secrets from them as it goes. */
export class RecordingRedactor {
  readonly #known = new Redactor(SHORTEST_SECRET);
  #learned = 0;

  constructor(secrets: Iterable<string>) {
    for (const secret of secrets) this.#add(secret);
  }

  /** A copy without credentials. The pointer of each place that was changed is added to `places`. */
  value(value: unknown, places: string[], pointer = '', name = ''): unknown {
    if (Array.isArray(value)) return value.map((item, index) => this.value(item, places, `${pointer}/${index}`, name));
    if (isObject(value)) {
      const members = Object.entries(value).map(([key, inner]) => {
        const shown = this.#known.redact(key);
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
    const found = Array.from(text.matchAll(BEARER), redactionOfValue);
    for (const pattern of MEMBERS) {
      for (const match of text.matchAll(pattern)) {
        const [, name = '', value = ''] = match;
        if (!isSecretName(name)) continue;
        this.#learn(value);
        found.push(redactionOfValue(match));
      }
    }
    return applyRedactions(text, [...found, ...this.#known.find(text)]);
  }

  #learn(secret: string): string {
    if (secret.length <= LONGEST_LEARNED && !this.#known.has(secret) && this.#learned++ < MOST_LEARNED)
      this.#add(secret);
    return REDACTED;
  }

  #add(secret: string): void {
    const bare = bareSecret(secret);
    if (!REDACTED.includes(bare)) this.#known.add(bare, REDACTED);
  }
}

/** Hides the last group of a match, which in each pattern here is also the end of the match. */
function redactionOfValue(match: RegExpExecArray): Redaction {
  const end = match.index + match[0].length;
  return { start: end - (match.at(-1) ?? '').length, end, placeholder: REDACTED };
}
