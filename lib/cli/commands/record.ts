// `baremcp record`: be a host's server on stdio, pass everything on to the real one, and keep the conversation.
import { MAX_MESSAGE_BYTES } from '../../jsonrpc/messages.ts';
import { launch, stop } from '../../node/process.ts';
import { bridge } from '../bridge.ts';
import { type Command, UsageError } from '../command.ts';
import { asClient, placeFor, refuseRevision, secretsOf } from '../place.ts';
import { Recording } from '../recording.ts';
import { relay } from '../relay.ts';

export const record: Command = {
  name: 'record',
  usage: 'FILE.jsonl TARGET',
  about: 'stand between a host and a server, over stdio, and keep what they say',
  operands: [1, 1],
  takesTarget: true,
  flags: {
    about: { value: 'TEXT', about: 'say in the recording what it shows' },
    force: { about: 'record over a file that exists (default: number the new one)' },
    'max-line': { value: 'BYTES', about: `the longest line that is recorded (default: ${MAX_MESSAGE_BYTES})` },
  },

  async run(invocation) {
    const { operands, flags, trace } = invocation;
    const [file = ''] = operands;
    refuseRevision(invocation, 'record');
    if (invocation.json) throw new UsageError("record takes no --json: its stdout is the server's");
    const maxLineBytes = Number(flags['max-line'] ?? MAX_MESSAGE_BYTES);
    if (!(maxLineBytes > 0)) throw new UsageError('--max-line takes bytes, a number above 0');
    const place = await placeFor(invocation);
    const header = { transcript: 1, about: flags.about as string | undefined } as const;
    const open = () =>
      new Recording(file, { header, secrets: secretsOf(place), overwrite: !!flags.force, trace, maxLineBytes });
    if (place.type !== 'stdio') return bridge(await asClient(place, maxLineBytes), open(), maxLineBytes, invocation);

    // The file comes second, so that a mistyped command costs no recording.
    const child = await launch(place.spawn, place.spawn.name ? `server "${place.spawn.name}"` : 'the server');
    try {
      await relay(child, open());
    } catch (error) {
      await stop(child, 1000);
      throw error;
    }
    return true;
  },
};
