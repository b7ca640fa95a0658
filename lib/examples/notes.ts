// Serves the notebook of notes-server.ts over a text file, on stdio or HTTP.
// Usage: node notes.js [FILE] [--http PORT], where FILE is notes.txt unless given.
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { serveStdio } from 'baremcp/node';
import { NotesFile } from './notes-file.ts';
import { notesServer } from './notes-server.ts';

const USAGE = 'Usage: node notes.js [FILE] [--http PORT], where PORT is from 0 to 65535';
const { file, port } = commandLine();
const server = notesServer(new NotesFile(resolve(file)));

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
