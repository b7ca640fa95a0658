// What the commands that judge have in common: the flags that say what fails a check and how its report is printed.
// The checker is loaded on first use, so that the other commands start without the rules.
import { readFile, writeFile } from 'node:fs/promises';
import { type Baseline, formatBaseline, parseBaseline } from '../check/baseline.ts';
import type { Report } from '../check/report.ts';
import { messageOf } from '../jsonrpc/errors.ts';
import { showReport } from './check-text.ts';
import { type Flags, type Invocation, UsageError } from './command.ts';
import type { PageEvents } from './html-events.ts';
import { err, harmless, oneLine, out, printJson, warn } from './terminal.ts';

/** The flags of every command that ends in a report. */
export const REPORT_FLAGS: Flags = {
  strict: { about: 'fail for a broken SHOULD too' },
  only: { value: 'RULES', multiple: true, about: 'judge by only these rules or groups, as tools,ping' },
  skip: { value: 'RULES', multiple: true, about: 'leave out these rules or groups' },
  baseline: { value: 'FILE', about: 'let the findings in this file pass' },
  'write-baseline': { value: 'FILE', about: 'write the findings to this file, keeping its reasons' },
  junit: { about: 'print the result as JUnit XML' },
  markdown: { about: 'print the result as Markdown' },
  html: { about: 'print the result and the conversation as one web page' },
};

/** The forms of a report besides text, JSON and the page, by flag. */
const FORMATS: Record<string, (report: Report) => Promise<string>> = {
  junit: async (report) => (await import('../check/junit.ts')).formatJunit(report),
  markdown: async (report) => (await import('../check/markdown.ts')).formatMarkdown(report),
};

/** What printing a report needs to know of its check. */
interface Presentation {
  /** What was judged, to head the page. */
  subject: string;
  /** Whether text shows line numbers, which only a recording has. */
  numbered?: boolean;
}

/** Makes the report that a command ends in. With `--html` it is given `events` to add its conversations to. */
export type Check = (options: { strict: boolean; events?: PageEvents }) => Promise<Report>;

/**
 * Reads `REPORT_FLAGS`, runs the check, and prints its report. Wrong usage and a broken baseline are refused before the
 * check starts. Resolves to whether it passed.
 */
export async function runCheck(
  { flags, json }: Invocation,
  check: Check,
  { subject, numbered = false }: Presentation,
): Promise<boolean> {
  const forms = [...Object.keys(FORMATS), 'html', 'json'].filter((name) => flags[name]);
  if (forms.length > 1) throw new UsageError(`choose one of --${forms.join(' and --')}`);
  const [only, skip] = [await rulesIn(flags.only), await rulesIn(flags.skip)];
  if (only?.every((id) => skip?.includes(id))) throw new UsageError('--only and --skip leave no rule to judge by');
  const [source, destination] = [flags.baseline, flags['write-baseline']] as (string | undefined)[];
  let baseline = source === undefined ? undefined : await readBaseline(source);
  if (source !== undefined && !baseline)
    throw new Error(`${source}: there is no such file, or it is empty; --write-baseline makes one`);
  const earlier = destination === undefined ? undefined : await readBaseline(destination);

  const { applyGate, baselineOf } = await import('../check/gate.ts');
  const events = flags.html ? new (await import('./html-events.ts')).PageEvents() : undefined;
  let report = applyGate(await check({ strict: !!flags.strict, events }), { only, skip });
  if (destination !== undefined && report.failure)
    warn(`${destination} is not written, since the check did not finish`);
  else if (destination !== undefined) {
    const findings = [earlier, baseline].flatMap((one) => one?.findings ?? []);
    const written = baselineOf(report, { baseline: 1, findings });
    await writeFile(destination, formatBaseline(written)).catch(failureOf(destination));
    err.line(`Wrote ${oneLine(destination)}. Known findings: ${written.findings.length}`);
    baseline ??= written;
  }
  report = applyGate(report, { baseline });

  const format = FORMATS[forms[0] ?? ''];
  if (json) printJson(report);
  else if (events) out.line((await import('./html-report.ts')).formatHtml(report, events, subject));
  else if (format) out.line(harmless(await format(report)));
  else showReport(report, numbered);
  if (report.failure) warn(oneLine(report.failure));
  return report.passed;
}

/** The ids of the rules that a flag names, by ids and groups with commas between them. Nothing, if it was not given. */
export async function rulesIn(flag: Invocation['flags'][string]): Promise<string[] | undefined> {
  if (flag === undefined) return undefined;
  const [{ rulesNamed }, { RULES }] = await Promise.all([
    import('../check/gate.ts'),
    import('../check/rules/index.ts'),
  ]);
  const names = [flag].flat().flatMap((words) => String(words).match(/[^\s,]+/g) ?? '');
  try {
    return rulesNamed(
      names,
      RULES.map(({ id }) => id),
    );
  } catch (error) {
    throw new UsageError(messageOf(error));
  }
}

/** Nothing, if the file is missing or empty. */
async function readBaseline(file: string): Promise<Baseline | undefined> {
  try {
    const bytes = await readFile(file);
    // Windows PowerShell saves text as UTF-16, with this mark.
    const text = bytes.toString(bytes[0] === 0xff && bytes[1] === 0xfe ? 'utf16le' : 'utf8');
    return text.trim() ? parseBaseline(text) : undefined;
  } catch (cause) {
    return (cause as NodeJS.ErrnoException).code === 'ENOENT' ? undefined : failureOf(file)(cause);
  }
}

const failureOf =
  (file: string) =>
  (cause: unknown): never => {
    throw new Error(`${file}: ${messageOf(cause)}`, { cause });
  };
