// A `pattern` is an ECMA-262 regular expression, read with the Unicode flag. That flag refuses what other dialects
// add, such as \A or [[:alpha:]], where a reading without it would silently match something else. But it also refuses
// spellings that every dialect reads alike, such as \_ or [\w-.], so those are first spelled its way.
// https://json-schema.org/draft/2020-12/json-schema-core#section-6.4

/** Drops the backslash from a character that means itself without one. An unknown letter keeps it, and is refused. */
const unescaped = (token: string): string => token.replace(/^\\([^a-z\d$(-+./?[-^{-}])$/i, '$1');

/** The regular expression that a pattern means, unless that is in doubt. */
export function regExpOf(source: string): RegExp | undefined {
  for (const spell of [String, respelled]) {
    try {
      return new RegExp(spell(source), 'u');
    } catch {}
  }
}

/** The pattern as the Unicode flag wants it spelled. */
function respelled(source: string): string {
  // An escape, a character class, a count such as {1,3}, or a bracket that belongs to none of those. A class that is
  // never closed is taken too, or the search for its end would start again at each "[".
  const tokens = /\\[bpu]{[\w=^ ]*}|\\.|\[(\\.|[^\\\]])*]?|{[\d, ]+}|[{}\]]/gis;
  // In a character class: a set such as \w with the hyphens beside it, which cannot make a range, or another escape.
  const classTokens = /(-?)(\\[dsw]|\\p{[\w=]*})(-?)|\\./gis;
  // Other dialects nest classes, and let one start with "]". After such a class, a lone "]" may be its true end.
  let mayBeInClass = false;
  return source.replace(tokens, (token) => {
    if (token[0] !== '[') {
      if (token.length > 1) return unescaped(token);
      return token === ']' && mayBeInClass ? token : `\\${token}`;
    }
    mayBeInClass ||= /^\[(\^?]|(\\.|[^\\])*\[)/s.test(token);
    return token.replace(classTokens, (part, before, set, after) =>
      set ? (before && '\\-') + set + (after && '\\-') : part === '\\-' ? part : unescaped(part),
    );
  });
}
