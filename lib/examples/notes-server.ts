// A notebook for a model: three tools, a resource and a prompt. It knows nothing of Node, so notes.ts can serve it
// over a text file, and the tour can run it in a browser.
import { createServer, prompt, resource, type Server, tool } from 'baremcp/server';

const ALL = 'notes://all';

/** Where the notes are kept. They are numbered from 1. */
export interface Notebook {
  list(): Promise<string[]>;
  /** Resolves to the number of the new note. */
  add(text: string): Promise<number>;
  /** Resolves to the text of the note, and rejects if there is none. */
  delete(index: number): Promise<string>;
}

/** The server of one notebook. */
export function notesServer(notes: Notebook): Server {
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
    async ({ query }) => (await listing(notes, query)) || 'No notes match.',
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
    resource(ALL, { name: 'notes', description: 'Every note, numbered.', mimeType: 'text/plain' }, () =>
      everything(notes),
    ),
    prompt(
      'weekly_review',
      { title: 'Weekly review', description: 'Go over the notes and plan the next week.' },
      async () =>
        `Review my notes. Group them by theme, and list what I should do next week.\n\n${await everything(notes)}`,
    ),
  ]);
  return server;
}

async function everything(notes: Notebook): Promise<string> {
  return (await listing(notes, '')) || 'No notes yet.';
}

/** The notes that contain `query`, numbered. Further lines are indented, so that none can pass for another note. */
async function listing(notes: Notebook, query: string): Promise<string> {
  const wanted = fold(query);
  return (await notes.list())
    .flatMap((note, at) => (fold(note).includes(wanted) ? `${at + 1}. ${note.replaceAll('\n', '\n   ')}` : []))
    .join('\n');
}

/** Ends in upper case, where ß is SS and the two small sigmas are one letter. */
function fold(text: string): string {
  return text.toLowerCase().toUpperCase().normalize();
}
