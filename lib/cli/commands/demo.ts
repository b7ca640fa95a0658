// `baremcp demo`: two real conversations with the notes server, one in each era, shown line by line as they happen.
// Each comment comes with what its line must hold, so the demo fails rather than say something untrue.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Client } from '../../client/client.ts';
import { INVALID_PARAMS, METHOD_NOT_FOUND, RpcError } from '../../jsonrpc/errors.ts';
import { META_VERSION, NEWEST, NEWEST_HANDSHAKE, type RevisionName, revisionNamed } from '../../protocol/revisions.ts';
import type { Command, Invocation } from '../command.ts';
import { answers, type Cue, Narrator, says } from '../narrator.ts';
import { withClient } from '../target.ts';

export const demo: Command = {
  name: 'demo',
  usage: '',
  about: 'watch a client and a server talk',
  operands: [0, 0],
  takesTarget: false,

  async run(invocation) {
    const pinned = revisionNamed(invocation.revision);
    const acts = [
      withHandshake((pinned?.handshake ? pinned : NEWEST_HANDSHAKE).name, invocation),
      stateless((pinned?.handshake === false ? pinned : NEWEST).name, invocation),
    ];
    const narrator = new Narrator(invocation.json);
    const server = fileURLToPath(new URL('../../examples/notes.js', import.meta.url));
    const folder = await mkdtemp(join(tmpdir(), 'baremcp-demo-'));
    const commandLine = [process.execPath, server, join(folder, 'notes.txt')];
    try {
      narrator.say(OPENING);
      for (const { title, revision, opening, steps } of acts) {
        narrator.heading(title);
        narrator.expect(opening);
        const play = async (client: Client) => {
          for (const { act, cues } of steps) {
            narrator.expect(cues);
            // The narrator has judged the answer, an error too.
            await act(client).catch((error: unknown) =>
              error instanceof RpcError ? undefined : Promise.reject(error),
            );
          }
        };
        await withClient({ ...invocation, revision, commandLine }, play, { onWire: narrator.hear });
      }
      narrator.expect([]);
      narrator.heading('That is the protocol. Now try a server of your own');
      narrator.say('  baremcp list -- COMMAND\n  baremcp call TOOL key=value --trace -- COMMAND');
      return true;
    } finally {
      await rm(folder, { recursive: true, force: true });
    }
  },
};

interface Act {
  title: string;
  revision: RevisionName;
  /** The lines of connecting. */
  opening: Cue[];
  steps: { act: (client: Client) => Promise<unknown>; cues: Cue[] }[];
}

const OPENING = `The Model Context Protocol, live. A client starts the notes server as a subprocess, and they
exchange JSON-RPC on its stdin and stdout, one message to a line: → from the client, ← from the server.`;

const NOTE = 'Demo on Friday';

const withHandshake = (revision: RevisionName, { signal }: Invocation): Act => ({
  title: `1. With a handshake (${revision})`,
  revision,
  opening: [
    says('initialize', 'The client opens: who it is, and which revision it would like.', revision),
    answers('result', 'The server agrees, and declares what it has.', revision, '"tools"', '"resources"', '"prompts"'),
    says('notifications/initialized', 'Ready. This has no id, so it is a notification and gets no answer.'),
  ],
  steps: [
    {
      act: (client) => client.listTools({ signal }),
      cues: [
        says('tools/list', 'Which tools are there?'),
        answers('result', 'Each has a name, and a JSON Schema for its arguments.', '"add_note"', '"inputSchema"'),
      ],
    },
    {
      act: (client) => client.callTool('add_note', { text: NOTE }, { signal }),
      cues: [
        says('tools/call', 'A tool is something that a model may do. This one saves a note.', NOTE),
        answers('result', 'Done. The id tells the client which request this answers.', '"content"'),
      ],
    },
    {
      act: (client) => client.readResource('notes://all', { signal }),
      cues: [
        says('resources/read', 'A resource is something to read, named by a URI.', 'notes://all'),
        answers('result', 'There is the note.', NOTE),
      ],
    },
    {
      act: (client) => client.request('tools/delete_everything', undefined, { signal }),
      cues: [
        says('tools/delete_everything', 'Now a mistake: a method that does not exist.'),
        answers(METHOD_NOT_FOUND, '-32601, method not found. An error ends one request, not the conversation.'),
      ],
    },
  ],
});

const stateless = (revision: RevisionName, { signal }: Invocation): Act => ({
  title: `2. Without one (${revision}): the same server, started again on the same file`,
  revision,
  opening: [
    says(
      'server/discover',
      'No session here: each request brings its revision and capabilities in _meta.',
      META_VERSION,
    ),
    answers('result', 'The server says which revisions it speaks, and what it has.', '"supportedVersions"', revision),
  ],
  steps: [
    {
      act: (client) => client.callTool('search_notes', { query: 'friday' }, { signal }),
      cues: [
        says('tools/call', 'A call as before, but complete in itself.', 'search_notes', META_VERSION),
        answers('result', 'The note is found. resultType says that the server needs nothing more.', NOTE, '"complete"'),
      ],
    },
    {
      act: (client) => client.getPrompt('weekly_review', {}, { signal }),
      cues: [
        says('prompts/get', 'A prompt is a template that a person picks.', 'weekly_review'),
        answers('result', 'Messages, ready to hand to a model.', '"messages"', '"role"'),
      ],
    },
    {
      act: (client) => client.callTool('burn_notes', {}, { signal }),
      cues: [
        says('tools/call', 'Another mistake: the method exists, but this tool does not.', 'burn_notes'),
        answers(INVALID_PARAMS, '-32602, invalid params. The message says what was wrong.', 'burn_notes'),
      ],
    },
  ],
});
