// A notebook for a model: three tools, a resource and a prompt, over a text file.
// Usage: node notes.js [FILE] [--http PORT], where FILE is notes.txt unless given.
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { serveStdio } from 'baremcp/node';
import { createServer, prompt, resource, tool } from 'baremcp/server';
import { NotesFile } from './notes-file.ts';

const ALL = 'notes://all';
const USAGE = 'Usage: node notes.js [FILE] [--http PORT], where PORT is from 0 to 65535';
const { file, port } = commandLine();
const notes = new NotesFile(resolve(file));

const addNote = tool(
  'add_note',
  {
    title: 'Add a note',
    description: 'Save a note. It may have several lines.',
    input: {
      type: 'object',
      properties: { text: { type: 'string', minLength: 1, description: 'What to remember.' } },
      required: ['text'],
    },
    annotations: { destructiveHint: false, openWorldHint: false },
  },
  async ({ text }): Promise<string> => {
    const index = await notes.add(text);
    server.changed({ uri: ALL });
    return `Saved note ${index}.`;
  },
);

const searchNotes = tool(
  'search_notes',
  {
    title: 'Search the notes',
    description: 'List the notes that contain some text, ignoring case, with their numbers.',
    input: {
      type: 'object',
      properties: { query: { type: 'string', description: 'The text to look for.' } },
      required: ['query'],
    },
    annotations: { readOnlyHint: true, openWorldHint: false },
  },
  async ({ query }) => (await listing(query)) || 'No notes match.',
);

const deleteNote = tool(
  'delete_note',
  {
    title: 'Delete a note',
    description: 'Delete a note by its number. The notes after it move up by one.',
    input: {
      type: 'object',
      properties: { index: { type: 'integer', minimum: 1, description: 'The number of the note, from 1.' } },
      required: ['index'],
    },
    annotations: { destructiveHint: true, openWorldHint: false },
  },
  async ({ index }): Promise<string> => {
    const text = await notes.delete(index);
    server.changed({ uri: ALL });
    return `Deleted note ${index}: ${text}`;
  },
);

const server = createServer({ name: 'notes', version: '1.0.0' }, [
  addNote,
  searchNotes,
  deleteNote,
  resource(ALL, { name: 'notes', description: 'Every note, numbered.', mimeType: 'text/plain' }, () => everything()),
  prompt(
    'weekly_review',
    { title: 'Weekly review', description: 'Go over the notes and plan the next week.' },
    async () => `Review my notes. Group them by theme, and list what I should do next week.\n\n${await everything()}`,
  ),
]);

if (port === undefined) serveStdio(server);
else {
  const { serveHttp } = await import('baremcp/node/http');
  const { legacySse } = await import('baremcp/http/sse');
  const serving = await serveHttp(server, { port, sse: legacySse }).catch((error: Error) =>
    quit(1, `Cannot serve notes: ${error.message}`),
  );
  console.error(`Serving notes at ${serving.url}`);
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => void serving.close());
}

function commandLine(): { file: string; port?: number } {
  const options = { http: { type: 'string' }, help: { type: 'boolean' } } as const;
  const { values, positionals } = parseArgs({ options, strict: false });
  const { http, help, ...unknown } = values;
  const [file = 'notes.txt', ...extra] = positionals;
  if (help) quit(0, USAGE);
  if (extra.length > 0 || Object.keys(unknown).length > 0) quit(2, USAGE);
  if (http === undefined) return { file };
  return /^\d+$/.test(String(http)) && Number(http) < 65_536 ? { file, port: Number(http) } : quit(2, USAGE);
}

function quit(status: number, message: string): never {
  console[status ? 'error' : 'log'](message);
  process.exit(status);
}

async function everything(): Promise<string> {
  return (await listing('')) || 'No notes yet.';
}

/** The notes that contain `query`, numbered. Further lines are indented, so that none can pass for another note. */
async function listing(query: string): Promise<string> {
  const wanted = fold(query);
  return (await notes.list())
    .flatMap((note, at) => (fold(note).includes(wanted) ? `${at + 1}. ${note.replaceAll('\n', '\n   ')}` : []))
    .join('\n');
}

/** Ends in upper case, where ß is SS and the two small sigmas are one letter. */
function fold(text: string): string {
  return text.toLowerCase().toUpperCase().normalize();
}
