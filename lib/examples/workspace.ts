// A read-only view of one folder for a model: list, read and search, narrowed by the client's roots.
// Usage: node workspace.js ROOT [--max-lines N]…, with a flag for each of LIMITS.
import { realpathSync, statSync } from 'node:fs';
import { relative, resolve, sep } from 'node:path';
import { parseArgs } from 'node:util';
import { serveStdio } from 'baremcp/node';
import { type Call, createServer, type InteractiveCall, interactive, tool } from 'baremcp/server';
import { type Entry, Refusal, Scope } from './workspace-scope.ts';
import { quote, readText, visible } from './workspace-text.ts';

const LIMITS = {
  'max-read-bytes': 262_144,
  'max-lines': 1000,
  'max-line-length': 200,
  'max-search-entries': 50_000,
  'max-search-file-bytes': 8_388_608,
  'max-search-bytes': 268_435_456,
};
const USAGE = `Usage: node workspace.js ROOT ${Object.keys(LIMITS)
  .map((name) => `[--${name} N]`)
  .join(' ')}`;
const REASONS: Record<string, string> = {
  ENOENT: 'does not exist',
  ENOTDIR: 'does not exist',
  EACCES: 'cannot be read: permission denied',
  ENAMETOOLONG: 'has too long a name',
};

const { workspace, limits } = commandLine();
const path = { type: 'string', maxLength: 4096, description: 'Relative to the root of the workspace.' } as const;
const annotations = { readOnlyHint: true, openWorldHint: false };

const listFiles = tool(
  'list_files',
  {
    title: 'List files',
    description: 'List everything under a folder, by default the root. Folders end in /. Odd names are JSON strings.',
    input: { type: 'object', properties: { path } },
    annotations,
  },
  interactive(({ path = '.' }, call) => confined(path, call, (start, scope) => list(start, scope, call))),
);

const readFile = tool(
  'read_file',
  {
    title: 'Read a file',
    description: `Read a text file, up to its first ${limits['max-read-bytes']} bytes.`,
    input: { type: 'object', properties: { path }, required: ['path'] },
    annotations,
  },
  interactive(({ path }, call) => confined(path, call, (file) => read(file, call))),
);

const searchFiles = tool(
  'search_files',
  {
    title: 'Search in files',
    description: 'Find the lines that contain some text, in a file or under a folder. Answers with file:line: text.',
    input: {
      type: 'object',
      properties: {
        query: { type: 'string', minLength: 1, maxLength: 4096, description: 'Literal text on one line. Case counts.' },
        path,
      },
      required: ['query'],
    },
    annotations,
  },
  interactive(({ query, path = '.' }, call) =>
    /[\r\n]/.test(query)
      ? failure('The query has a line break; search for one line at a time')
      : confined(path, call, (start, scope) => search(query, start, scope, call)),
  ),
);

serveStdio(createServer({ name: 'workspace', version: '1.0.0' }, [listFiles, readFile, searchFiles]));

/** The one way to the disk. Roots are asked for in each call, so a change counts at once on every revision. */
async function confined(path: string, call: InteractiveCall, use: (found: Entry, scope: Scope) => Promise<string>) {
  const roots = call.clientCapabilities.roots ? await call.roots('roots') : [];
  try {
    const scope = await workspace.narrow(roots.map(({ uri }) => uri));
    return await use(await scope.find(path), scope);
  } catch (error) {
    call.signal.throwIfAborted();
    return failure(`${quote(path)} ${reasonFor(error)}`);
  }
}

async function list(start: Entry, scope: Scope, call: Call): Promise<string> {
  const lines: string[] = [];
  const marks = new Set<string>();
  for await (const entry of scope.walk(start, () => marks.add('[Some folders could not be read]'))) {
    call.signal.throwIfAborted();
    if (lines.length === limits['max-lines']) {
      marks.add(cut('max-lines', 'list a folder further down'));
      break;
    }
    const { type } = entry;
    const kind = type.isSymbolicLink() ? ' (link)' : type.isFile() || type.isDirectory() ? '' : ' (special)';
    lines.push(nameOf(entry) + kind);
  }
  return [...(lines.length > 0 ? lines.sort() : ['[No files]']), ...marks].join('\n');
}

async function read(file: Entry, call: Call): Promise<string> {
  const { text, isCut } = await readText(file, limits['max-read-bytes'], () => call.signal.throwIfAborted());
  const marks = text.includes('\uFFFD') ? ['[Has U+FFFD, which stands for bytes that are not UTF-8 or UTF-16]'] : [];
  if (isCut) marks.push(cut('max-read-bytes', 'search_files looks further'));
  return [text, ...marks].join('\n');
}

async function search(query: string, start: Entry, scope: Scope, call: Call): Promise<string> {
  const wanted = query.normalize();
  const lines: string[] = [];
  const marks: string[] = [];
  let [entries, bytes, skipped, partial] = [0, 0, 0, 0];
  const onBytes = (count: number) => {
    call.signal.throwIfAborted();
    bytes += count;
  };
  walk: for await (const entry of scope.walk(start, () => skipped++)) {
    call.signal.throwIfAborted();
    if (++entries > limits['max-search-entries'] || bytes >= limits['max-search-bytes']) {
      const limit = entries > limits['max-search-entries'] ? 'max-search-entries' : 'max-search-bytes';
      marks.push(cut(limit, 'search a folder further down'));
      break;
    }
    if (entry.type.isDirectory()) continue;
    const file = await readText(entry, limits['max-search-file-bytes'], onBytes).catch((error: unknown) => {
      if (entry === start) throw error;
      skipped++;
    });
    if (file?.isCut) partial++;
    const text = file?.text.normalize() ?? '';
    for (const [number, line, column] of matches(text, wanted)) {
      if (lines.length === limits['max-lines']) {
        marks.push(cut('max-lines', 'search for more text, or a folder further down'));
        break walk;
      }
      lines.push(`${nameOf(entry)}:${number}: ${excerpt(line, column)}`);
    }
  }
  if (partial > 0) marks.push(cut('max-search-file-bytes', `files searched only that far: ${partial}`));
  if (skipped > 0) marks.push(`[Not searched, as links, binary, special or unreadable: ${skipped}]`);
  return [...(lines.length > 0 ? lines : ['[No matches]']), ...marks].join('\n');
}

function* matches(text: string, query: string): Generator<[number: number, line: string, column: number]> {
  for (let start = 0, number = 1, hit = text.indexOf(query); hit >= 0; number++) {
    const next = text.indexOf('\n', start) + 1 || text.length + 1;
    if (hit < next) {
      yield [number, text.slice(start, next - 1), hit - start];
      hit = text.indexOf(query, next);
    }
    start = next;
  }
}

/** A line or, of a long one, the part around the match. */
function excerpt(line: string, column: number): string {
  const length = limits['max-line-length'];
  const from = Math.max(0, Math.min(column - Math.floor(length / 4), line.length - length));
  // A copy, since a slice would keep its whole file in memory. It also mends a surrogate pair that was cut in two.
  const part = Buffer.from(line.slice(from, from + length)).toString();
  return `${from > 0 ? '[…]' : ''}${visible(part)}${from + length < line.length ? '[…]' : ''}`;
}

function nameOf({ path, type }: Entry): string {
  return quote(relative(workspace.root, path).replaceAll(sep, '/') + (type.isDirectory() ? '/' : ''));
}

function cut(limit: keyof typeof LIMITS, advice: string): string {
  return `[Cut at --${limit} (${limits[limit]}); ${advice}]`;
}

function failure(content: string) {
  return { content: [{ type: 'text' as const, text: content }], isError: true };
}

/** The system's own messages are not passed on, since they give the root's place on the disk. */
function reasonFor(error: unknown): string {
  const { code } = error as NodeJS.ErrnoException;
  if (error instanceof Refusal) return error.message;
  if (code === undefined) throw error;
  return REASONS[code] ?? `cannot be read (${code})`;
}

function commandLine(): { workspace: Scope; limits: typeof LIMITS } {
  const options = Object.fromEntries(Object.keys(LIMITS).map((name) => [name, { type: 'string' } as const]));
  const { values, positionals } = parseArgs({ options, strict: false });
  const [root, ...extra] = positionals;
  if (values.help) quit(0, USAGE);
  if (!root || extra.length > 0) quit(2, USAGE);
  const limits = { ...LIMITS };
  for (const [name, value] of Object.entries(values)) {
    if (!Object.hasOwn(LIMITS, name)) quit(2, USAGE);
    if (!/^[1-9]\d*$/.test(String(value))) quit(2, `--${name} takes a whole number above 0`);
    limits[name as keyof typeof LIMITS] = Number(value);
  }
  try {
    const real = realpathSync.native(resolve(root));
    if (!statSync(real).isDirectory()) throw new Refusal('is not a folder');
    return { workspace: new Scope(real, new Map([[resolve(root), real]])), limits };
  } catch (error) {
    quit(1, `Cannot serve the workspace: ${quote(root)} ${reasonFor(error)}`);
  }
}

function quit(status: number, message: string): never {
  console[status ? 'error' : 'log'](message);
  process.exit(status);
}
