// A resource template stands for a family of resources, with a URI template such as `notes://{folder}/{id}{?format}`.
// The client expands it into a URI and reads that. The server has to go the other way, which RFC 6570 leaves open:
// given the URI, find the values that would have produced it.
// https://modelcontextprotocol.io/specification/2026-07-28/server/resources#resource-templates
// https://www.rfc-editor.org/rfc/rfc6570#section-3.2

/** The variables of a template: a list for an exploded one such as `{/path*}`, otherwise a string. */
export type TemplateValues<Template extends string> = string extends Template
  ? Record<string, string | string[] | undefined>
  : Template extends `${string}{${infer Expression}}${infer Rest}`
    ? (Expression extends `${'?' | '&' | ';' | '/' | '.' | '#'}${infer Names}`
        ? Partial<Variables<Names>>
        : Variables<Expression extends `+${infer Names}` ? Names : Expression>) &
        TemplateValues<Rest>
    : unknown;

type Variables<Names extends string> = Names extends `${infer First},${infer Rest}`
  ? Variables<First> & Partial<Variables<Rest>>
  : Names extends `${infer Name}*`
    ? Record<Name, string[]>
    : Record<Names extends `${infer Name}:${string}` ? Name : Names, string>;

/** The values that a URI gives to a template's variables, by name. */
export type Values = Record<string, string | string[]>;

/** One `{…}` of a template. */
interface Expression {
  /** The character that opens the expansion. An expression that has one may be absent altogether. */
  prefix: string;
  separator: string;
  /** Whether values come as `name=value`. */
  named: boolean;
  /** Characters that the expansion cannot hold. */
  stops: string;
  /** `maxLength` is the 3 of `{name:3}`, in characters. */
  variables: { name: string; exploded: boolean; maxLength: number }[];
  /** The most characters that may follow the prefix. */
  maxLength: number;
}

/** A parsed template. */
export interface UriTemplate {
  /** Its variables, in order. */
  names: string[];
  /** The decoded values, or nothing if the URI does not fit. Takes time linear in the URI's length. */
  match: (uri: string) => Values | undefined;
}

/** Parses a template, and throws a `TypeError` if it is malformed. */
export function parseTemplate(template: string): UriTemplate {
  // Named values may come in any order, so `{?a}{&b}` is read as one expression, `{?a,b}`.
  const joined = template.replace(/{[?&][^{}]*(?:}{&[^{}]*)+|{;[^{}]*(?:}{;[^{}]*)+/g, (run) =>
    run.replace(/}{./g, ','),
  );
  const parts = joined.split(/{([^{}]*)}/).map((text, index) => {
    const part = index % 2 === 1 ? parseExpression(text) : /[{}]/.test(text) ? undefined : normalize(text);
    if (part === undefined) throw new TypeError(`Invalid URI template ${template}: cannot read "${text}"`);
    return part;
  });
  return {
    names: parts.flatMap((part) => (typeof part === 'string' ? [] : part.variables.map(({ name }) => name))),
    match(uri) {
      const normal = normalize(uri);
      return normal.startsWith(parts[0] as string) ? match(parts, normal) : undefined;
    },
  };
}

/**
 * Expansion encodes the literal text too, so `é`, `%c3%a9` and `%C3%A9` must all compare equal.
 * Half a surrogate pair cannot be encoded, and stays.
 */
const normalize = (text: string): string =>
  text.replace(/%[\da-fA-F]{2}|[^!-~\ud800-\udfff]+/gu, (found) =>
    found[0] === '%' ? found.toUpperCase() : encodeURI(found),
  );

function parseExpression(text: string): Expression | undefined {
  // How each operator expands, by the character that follows the opening brace.
  const operators: Record<string, [prefix: string, separator: string, named: boolean, stops: string]> = {
    '+': ['', ',', false, ''],
    '#': ['#', ',', false, ''],
    '.': ['.', '.', false, '/?#'],
    '/': ['/', '/', false, '?#'],
    ';': [';', ';', true, '/?#'],
    '?': ['?', '&', true, '#'],
    '&': ['&', '&', true, '#'],
  };
  const operator = /^[+#./;?&]/.exec(text)?.[0] ?? '';
  const [prefix, separator, named, stops] = operators[operator] ?? ['', ',', false, '/?#'];
  const variables: Expression['variables'] = [];
  for (const variable of text.slice(operator.length).split(',')) {
    const [, name, modifier] =
      /^((?:\w|%[\da-f]{2})(?:\.?(?:\w|%[\da-f]{2}))*)(\*|:[1-9]\d{0,3})?$/i.exec(variable) ?? [];
    if (name === undefined) return undefined;
    variables.push({ name, exploded: modifier === '*', maxLength: Number(modifier?.slice(1)) || Infinity });
  }
  // `{/id}` is one segment. Only several variables, or an exploded one, can bring more slashes.
  const single = operator === '/' && variables.length === 1 && !variables[0]?.exploded;
  const maxLength = named ? Infinity : variables.reduce((sum, one) => sum + one.maxLength, variables.length - 1);
  return { prefix, separator, named, stops: single ? `/${stops}` : stops, variables, maxLength };
}

/** A set of positions in a URI, at one bit each and sixteen to a number. */
type Positions = number[];

const noPositions = (uri: string): Positions => Array.from({ length: (uri.length >> 4) + 1 }, () => 0);

const addPosition = (positions: Positions, at: number) =>
  (positions[at >> 4] = (positions[at >> 4] ?? 0) | (1 << (at & 15)));

const hasPosition = (positions: Positions, at: number): boolean => ((positions[at >> 4] ?? 0) & (1 << (at & 15))) !== 0;

/** What an expression gives to one of its variables, which may have been cut to `maxLength`. */
interface Binding {
  name: string;
  value: string | string[];
  maxLength: number;
}

/**
 * A regular expression would backtrack, and take cubic time on `{a}-{b}-{c}`. Instead, one pass from the right
 * marks where each part could start, and one from the left gives each expression a text that works.
 */
function match(parts: (string | Expression)[], uri: string): Values | undefined {
  // `rest` holds the positions from which the parts after this one can match the URI to its end.
  let rest = noPositions(uri);
  addPosition(rest, uri.length);
  const steps: { part: string | Expression; rest: Positions }[] = [];
  for (const part of [...parts].reverse()) {
    steps.unshift({ part, rest });
    rest = startsOf(part, uri, rest);
  }
  if (!hasPosition(rest, 0)) return undefined;

  const bindings: Binding[] = [];
  let at = 0;
  for (const { part, rest } of steps) {
    if (typeof part === 'string') {
      at += part.length;
      continue;
    }
    const end = endOf(part, uri, at, rest);
    if (end === undefined) continue;
    const found = bindingsOf(part, uri.slice(at + part.prefix.length, end));
    if (!found) return undefined;
    bindings.push(...found);
    at = end;
  }
  return valuesOf(bindings);
}

/** The positions at which a part can start, if it is to end at one of `rest`. */
function startsOf(part: string | Expression, uri: string, rest: Positions): Positions {
  const starts = noPositions(uri);
  // The fewest characters that an expression, once begun, must take from the position after `at`. -1 if none will do.
  let needed = -1;
  for (let at = uri.length; at >= 0; at--) {
    if (typeof part === 'string') {
      if (hasPosition(rest, at + part.length) && uri.startsWith(part, at)) addPosition(starts, at);
      continue;
    }
    const isBoundary = startsCharacter(uri, at);
    const withThis = needed < 0 || part.stops.includes(uri.charAt(at)) ? -1 : needed + Number(isBoundary);
    const length = !part.prefix ? withThis : uri[at] === part.prefix ? needed : -1;
    if ((length >= 0 && length <= part.maxLength) || (part.prefix && hasPosition(rest, at))) addPosition(starts, at);
    needed = isBoundary && hasPosition(rest, at) ? 0 : withThis;
  }
  return starts;
}

/**
 * Where an expression that starts at `start` ends, or nothing if it is absent. It takes the shortest text that works,
 * but one with a length, such as `{year:4}`, takes the longest.
 */
function endOf(
  { prefix, stops, maxLength }: Expression,
  uri: string,
  start: number,
  rest: Positions,
): number | undefined {
  if (!uri.startsWith(prefix, start)) return undefined;
  let end: number | undefined;
  for (let at = start + prefix.length, length = 0; at <= uri.length && length <= maxLength; at++) {
    if (startsCharacter(uri, at)) {
      if (at > start && hasPosition(rest, at)) end = at;
      if (end !== undefined && maxLength === Infinity) break;
      length++;
    }
    if (stops.includes(uri.charAt(at))) break;
  }
  return end;
}

/** False inside a percent escape, and between the escapes of one character in UTF-8. */
const startsCharacter = (uri: string, at: number): boolean =>
  uri[at - 1] !== '%' && uri[at - 2] !== '%' && !(uri[at] === '%' && '89AB'.includes(uri.charAt(at + 1)));

/** Shares an expression's text among its variables. Gives nothing if a percent escape is malformed. */
function bindingsOf({ separator, named, variables }: Expression, text: string): Binding[] | undefined {
  const pieces = text.split(separator);
  const keys = variables.map(({ name }) => normalize(name));
  const keyOf = (piece: string) => piece.split('=', 1)[0] ?? '';
  // Where values go by position, those left over belong to the first exploded variable, or else to the last one.
  const firstExploded = variables.findIndex((one) => one.exploded);
  const longest = firstExploded < 0 ? variables.length - 1 : firstExploded;
  const surplus = Math.max(0, pieces.length - variables.length);
  const firstPieceOf = (index: number) => (index > longest ? index + surplus : index);
  try {
    return variables.flatMap(({ name, exploded, maxLength }, index) => {
      let own = named
        ? pieces.filter((piece) => keyOf(piece) === keys[index]).map((piece) => piece.slice(name.length + 1))
        : pieces.slice(firstPieceOf(index), firstPieceOf(index + 1));
      // An exploded map expands to pairs under its own keys, in which the variable's name does not appear.
      if (named && own.length === 0 && index === firstExploded) {
        own = pieces.filter((piece) => piece && !keys.includes(keyOf(piece)));
      }
      if (own.length === 0) return [];
      const value = exploded ? own.map(decodeURIComponent) : decodeURIComponent(own.join(named ? ',' : separator));
      return { name, value, maxLength };
    });
  } catch {
    return undefined;
  }
}

/** A variable that appears twice, as in `{name:1}/{name}`, has one value. Gives nothing if no value fits each place. */
function valuesOf(bindings: Binding[]): Values | undefined {
  const fullest = new Map<string, Binding>();
  for (const binding of bindings) {
    if (binding.maxLength >= (fullest.get(binding.name)?.maxLength ?? 0)) fullest.set(binding.name, binding);
  }
  const fits = ({ name, value, maxLength }: Binding) => {
    const whole = String(fullest.get(name)?.value);
    return String(value) === (whole.length > maxLength ? Array.from(whole).slice(0, maxLength).join('') : whole);
  };
  return bindings.every(fits)
    ? Object.fromEntries(Array.from(fullest, ([name, { value }]) => [name, value]))
    : undefined;
}
