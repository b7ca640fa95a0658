// JSON as editors allow it in settings: with comments and trailing commas. It is read in one pass, without recursion.
// An error gives a place and never quotes the text, which may hold a secret.

/** A number stays the text that was typed, so that `1.10` or an id of twenty digits reaches a server unchanged. */
export type Setting = string | boolean | null | Setting[] | Settings;

/** An object, with every value that each key was given. */
export type Settings = Map<string, Setting[]>;

/** Throws a `SyntaxError` that starts with the line and column. */
export function parseSettings(text: string): Setting {
  const tokens = /\s+|\/\/.*|\/\*[^]*?\*\/|-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null|[^]|$/y;
  let at = 0;
  let token = '';

  function fail(what: string): never {
    const lines = text.slice(0, at).split(/\r\n?|\n/);
    throw new SyntaxError(`line ${lines.length}, column ${(lines.at(-1) ?? '').length + 1}: ${what}`);
  }
  const expected = (what: string): never =>
    fail(`expected ${what}${HINTS.find(([start]) => start.test(text.slice(at, at + 2)))?.[1] ?? ''}`);

  function advance(): string {
    do {
      at = tokens.lastIndex;
      token = tokens.exec(text)?.[0] ?? '';
    } while (/^(\s|\/[/*])/.test(token));
    return token;
  }

  function string(): string {
    let end = at + 1;
    for (; text[end] !== '"'; end += text[end] === '\\' ? 2 : 1) {
      if (end >= text.length || text[end] === '\n' || text[end] === '\r') fail('this string has no closing quote');
    }
    tokens.lastIndex = end + 1;
    try {
      return JSON.parse(text.slice(at, end + 1)) as string;
    } catch {
      return fail('this string has a control character or a bad escape; write a backslash as \\\\');
    }
  }

  function value(): Setting {
    if (token === '{') return new Map();
    if (token === '[') return [];
    if (token === '"') return string();
    if (/^-?\d/.test(token)) return token;
    return /^(true|false|null)$/.test(token) ? (JSON.parse(token) as boolean | null) : expected('a value');
  }

  /** Reads a key and its colon. Returns the list that its value joins. */
  function slotIn(owner: Settings): Setting[] {
    const key = token === '"' ? string() : expected('a key in double quotes, or }');
    if (advance() !== ':') expected('a colon');
    advance();
    const values = owner.get(key) ?? [];
    owner.set(key, values);
    return values;
  }

  advance();
  const root = value();
  const open = root && typeof root === 'object' ? [root] : [];
  let needsComma = false;
  for (let owner = open.at(-1); owner; owner = open.at(-1)) {
    const closer = Array.isArray(owner) ? ']' : '}';
    if (advance() === closer) {
      open.pop();
      needsComma = true;
    } else if (needsComma) {
      if (token !== ',') expected(`a comma or ${closer}`);
      needsComma = false;
    } else {
      const slot = Array.isArray(owner) ? owner : slotIn(owner);
      const item = value();
      slot.push(item);
      if (item && typeof item === 'object') open.push(item);
      else needsComma = true;
    }
  }
  return advance() === '' ? root : expected('nothing after the outermost { }');
}

const HINTS: [RegExp, string][] = [
  [/^$/, ', but the file ends'],
  [/^\/\*/, ', but found a comment that is never closed'],
  [/^#/, '; a comment starts with //'],
  [/^``/, '; remove the Markdown fence around the JSON'],
  [/^['‘’“”„]/, '; use straight double quotes'],
  [/^\0/, '; the file looks like UTF-16, so save it as UTF-8'],
];
