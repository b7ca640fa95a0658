// docs/tour.md tells the truth about the fixtures, the source and the demo. interop/tour.test.js runs its commands.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { scenesFor } from '../../dist/cli/demo-script.js';
import { assertQuoted, fromDocs, steps, tour } from '../support/tour.js';

test('the demo has the steps of the tour, in order', () => {
  const passages = scenesFor({}).flatMap(({ opening, moves }) => [opening, ...moves]);
  assert.deepEqual(
    passages.flatMap(({ title }) => title ?? []),
    steps.map(({ title }) => title),
  );
});

test('each step names a file to open, quotes a fixture and has a command', () => {
  for (const { title, text } of steps) {
    for (const part of ['**Open [lib/', '```wire\n', '```sh\n']) assert.ok(text.includes(part), `${title}: ${part}`);
  }
});

test('the quoted lines are in the fixture that was named last', () => {
  for (const { 1: quote, index } of tour.matchAll(/^```wire\n(.*?)^```/gms)) {
    const path = tour
      .slice(0, index)
      .match(/\.\.\/fixtures\/[^)]+/g)
      .at(-1);
    const [, ...events] = fromDocs(path).trim().split('\n');
    const lines = events
      .map((line) => JSON.parse(line))
      .map(({ from, message }) => `${from === 'client' ? '→' : '←'} ${JSON.stringify(message)}`);
    assertQuoted(quote, lines, path);
  }
});

for (const page of ['tour.md', 'architecture.md']) {
  test(`each name that ${page} links to a file is declared there`, () => {
    const links = [...fromDocs(page).matchAll(/\[`(#?\w+)`\]\((\.\.\/lib\/[^)]+\.ts)\)/g)];
    assert.ok(links.length > 0);
    const missing = links.filter(([, name, path]) => {
      const declared = `^(export )?(async )?(function|class|const|interface|type) ${name}\\b`;
      const member = `^  (private )?(async |get )?${name}[(<].*[{(]$`;
      return !new RegExp(`${declared}|${member}`, 'm').test(fromDocs(path));
    });
    assert.deepEqual(
      missing.map(([link]) => link),
      [],
    );
  });
}

test('the files of one call are as many, and about as long, as the tour says', () => {
  const [, section] = /^## The files of one call\n(.*?)^## /ms.exec(tour);
  const linesIn = (pattern) =>
    Array.from(section.matchAll(pattern), ([, path]) => fromDocs(path).match(/^ *[^\s/*]/gm).length);
  const toNearest = (step, counts) => Math.round(counts.reduce((sum, count) => sum + count) / step) * step;
  const stated = (pattern) => Number(pattern.exec(section)[1].replace(',', ''));

  const path = linesIn(/^\| \[[\w/.]+\.ts\]\(([^)]+)\)/gm);
  const around = linesIn(/(?<!^\| )\[[\w/.]+\.ts\]\(([^)]+)\)/gm);
  assert.equal(path.length, stated(/these (\d+) files/));
  assert.equal(toNearest(100, path), stated(/about ([\d,]+) lines of code/));
  assert.equal(toNearest(500, around), stated(/add some ([\d,]+) lines/));
});
