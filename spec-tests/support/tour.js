// docs/tour.md as the tests read it: its steps, and its way of quoting, where "…" stands for any text.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';

/** A file, by its path from docs/. */
export const fromDocs = (path) => readFileSync(new URL(`../../docs/${path}`, import.meta.url), 'utf8');

export const tour = fromDocs('tour.md');

export const steps = Array.from(tour.matchAll(/^## (\d+\. [^\n]+)\n(.*?)(?=^## )/gms), ([, title, text]) => ({
  title,
  text,
}));

/** Each quoted line must be one of `lines`, in the same order. */
export function assertQuoted(quote, lines, source) {
  let next = 0;
  for (const quoted of quote.trimEnd().split('\n')) {
    const pattern = new RegExp(`^${quoted.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replaceAll('…', '.*')}$`);
    next = lines.findIndex((line, at) => at >= next && pattern.test(line)) + 1;
    assert.ok(next > 0, `${quoted}\nis missing or out of order in ${source}:\n${lines.join('\n')}`);
  }
}
