// `baremcp demo`: the steps of docs/tour.md as real conversations with the example servers, shown line by line as
// they happen. The script is in demo-script.ts. With `--web` or `--save`, the tour is a page: see demo-page.ts.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Client } from '../../client/client.ts';
import { RpcError } from '../../jsonrpc/errors.ts';
import type { Scene } from '../../page/tour/scenes.ts';
import type { Command, Invocation } from '../command.ts';
import { CLOSING, chooseTea, OPENING, scenesFor } from '../demo-script.ts';
import { Narrator } from '../narrator.ts';
import { withClient } from '../with-client.ts';

export const demoCommand: Command = {
  name: 'demo',
  usage: '',
  about: 'watch a client and a server talk',
  operands: [0, 0],
  takesTarget: false,
  flags: {
    web: { about: 'take the tour in a browser, served to this machine until Ctrl-C' },
    save: { value: 'FILE', about: 'write that page as one HTML file, and serve nothing' },
  },

  async run(invocation) {
    const { web, save } = invocation.flags;
    if (web || typeof save === 'string') {
      const { saveTour, serveTour } = await import('../demo-page.ts');
      if (typeof save === 'string') saveTour(save, invocation);
      else await serveTour(invocation);
      return true;
    }
    const narrator = new Narrator(invocation.json);
    const folder = await mkdtemp(join(tmpdir(), 'baremcp-demo-'));
    try {
      narrator.say(OPENING);
      for (const scene of scenesFor(invocation)) await playScene(scene, narrator, invocation, folder);
      narrator.expect({ cues: [] });
      narrator.say(CLOSING);
      return true;
    } finally {
      await rm(folder, { recursive: true, force: true });
    }
  },
};

async function playScene(scene: Scene, narrator: Narrator, invocation: Invocation, folder: string): Promise<void> {
  const { server, revision, opening, moves } = scene;
  const program = fileURLToPath(new URL(`../../examples/${server}.js`, import.meta.url));
  const commandLine = [process.execPath, program, ...(server === 'notes' ? [join(folder, 'notes.txt')] : [])];
  const work = async (client: Client) => {
    for (const move of moves) {
      narrator.expect(move);
      // The narrator has judged the answer, an error too.
      await move.act(client).catch((error: unknown) => (error instanceof RpcError ? undefined : Promise.reject(error)));
    }
  };
  narrator.expect(opening);
  const elicit = server === 'kettle' ? chooseTea : undefined;
  const plain = { tasks: undefined, awaitUrl: undefined, capabilities: undefined };
  await withClient({ ...invocation, revision, commandLine }, work, { ...plain, onWire: narrator.hear, elicit });
}
