// Puts the figures of one run into the manual, in place of those between the two markers.
import fs from 'node:fs';
import { targetRows } from './report.js';

const [START, END] = ['<!-- figures -->', '<!-- /figures -->'];

export function writePage(file, { machine, versions, results, targets }, args) {
  const page = fs.readFileSync(file, 'utf8');
  const [start, end] = [page.indexOf(START), page.indexOf(END)];
  if (start < 0 || end < start)
    throw new Error(`${file} needs the lines ${START} and ${END} to put the figures between`);
  const { cpu = 'unnamed CPU', cores, memoryGiB, arch, node, load } = machine;
  const packages = Object.entries(versions).map(([name, version]) => `\`${name}\` ${version}`);
  const refusals = Object.entries(results).flatMap(([key, { notes }]) =>
    Object.keys(notes).map((name) => `${name} in \`${key}\``),
  );
  const blocks = [
    `From \`npm run bench -- ${args.join(' ')}\` on ${new Date().toISOString().slice(0, 10)}, with Node ${node} on Linux ${arch}: ` +
      `${cpu}, ${cores} cores, ${memoryGiB} GiB, and a load average of ${load.toFixed(2)} at the start.`,
    packages.length > 0 && `Beside ${packages.join(', ')}.`,
    '### Targets',
    table(targetRows(targets)),
    '### Medians',
    table(medianRows(results)),
    refusals.length > 0 && `Refused at the library's default limits: ${refusals.join(', ')}.`,
  ];
  fs.writeFileSync(file, [page.slice(0, start) + START, ...blocks.filter(Boolean), page.slice(end)].join('\n\n'));
}

function medianRows(results) {
  const metrics = Object.entries(results).flatMap(([key, result]) =>
    Object.entries(result.metrics).map(([metric, { subjects }]) => ({ key, metric, subjects })),
  );
  const others = [...new Set(metrics.flatMap(({ subjects }) => Object.keys(subjects)))].filter(
    (name) => name !== 'ours',
  );
  const rows = metrics.map(({ key, metric, subjects: { ours, ...rest } }) => [
    `\`${key}\``,
    `\`${metric}\``,
    number(ours?.median),
    ours && ours.min !== ours.max ? `${number(ours.min)} to ${number(ours.max)}` : '',
    ...others.map((name) => number(rest[name]?.median)),
  ]);
  return [['Measure', 'Metric', 'baremcp', 'Its range', ...others], ...rows];
}

const number = (value) => value?.toLocaleString('en-US') ?? '-';

function table([heading, ...rows]) {
  return [heading, heading.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}
