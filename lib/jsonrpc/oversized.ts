// A message past `maxMessageBytes` is skipped, not parsed, yet somebody is waiting on it. Programs write the id near
// the start of a message or at its very end, so it can usually be read from an excerpt. Then the one request fails
// at once, where it would otherwise time out.
// https://www.jsonrpc.org/specification#response_object
import { EXCERPT_LENGTH, type LineOptions } from './lines.ts';
import { type Invalid, invalid } from './messages.ts';

/** Refuses a message that was too large to keep, with its id if that stands at the start or the end of `excerpt`. */
export function refuseOversized(excerpt: string, maxBytes: number): Invalid {
  // An id with nothing before it but `jsonrpc` and `method`, so that it cannot be a member of the params.
  const leadingId = /^\s*{(?:\s*"(?:jsonrpc|method)":\s*"[^"]*",)*\s*"id":\s*(\d+|"[\w .:-]*")\s*,/;
  // An id that is the last member of the message.
  const trailingId = /,\s*"id":\s*(\d+|"[\w .:-]*")\s*}\s*$/;
  const startOfResponse = /^\s*{(?:\s*"(?:jsonrpc|id)":[^,]*,)*\s*"(?:result|error)"/;

  const head = excerpt.slice(0, EXCERPT_LENGTH);
  const idText = (leadingId.exec(head) ?? trailingId.exec(excerpt.slice(-EXCERPT_LENGTH)))?.[1];
  const id = idText?.startsWith('"') ? idText.slice(1, -1) : Number(idText);
  const known = startOfResponse.test(head) ? { id, result: {} } : { id };
  return invalid(known, `larger than maxMessageBytes (${maxBytes})`);
}

/** What takes a server's lines: the part of a client's `Receiver` that framing needs. */
interface LineReceiver {
  readonly maxMessageBytes: number;
  receive(text: string): void;
  tooLarge(excerpt: string): void;
}

/** Hands each line to the client, and of a line that is too long, the ends that may show which call it answers. */
export function receiverLines(receiver: LineReceiver): LineOptions {
  let head = '';
  return {
    maxBytes: receiver.maxMessageBytes,
    onLine: (line) => receiver.receive(line),
    onTooLong: (start) => receiver.tooLarge((head = start)),
    // Some servers put the id last, so the call that it answers may be known only now.
    onSkipped(tail) {
      if (refuseOversized(tail, 0).id !== undefined) receiver.tooLarge(head + tail);
    },
  };
}
