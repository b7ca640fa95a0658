// The framing of the stdio transport, over Node's streams, for both halves: UTF-8, one message to a line. JSON as it
// is written here has no newline inside it, so a message needs no escaping and no length.
// https://modelcontextprotocol.io/specification/2026-07-28/basic/transports/stdio#sending-messages
import type { Readable, Writable } from 'node:stream';
import { type LineOptions, LineSplitter } from '../jsonrpc/lines.ts';

/** The bound on what a stream has yet to write. */
export interface QueueLimit {
  /** The output that may wait for a slow reader; past it, more is refused. Default: 256 MiB. */
  maxQueuedBytes?: number;
}

/** The default of `maxQueuedBytes`. */
const MAX_QUEUED_BYTES = 268_435_456;

/** Reads lines until the input ends or fails, and then calls `onEnd`, once. */
export function readLines(input: Readable, options: LineOptions, onEnd: (error?: Error) => void): void {
  const splitter = new LineSplitter(options, (text) => Buffer.byteLength(text));
  let ended = false;
  const end = (error?: Error) => {
    if (ended) return;
    ended = true;
    splitter.flush();
    onEnd(error);
  };
  // The stream's own decoder keeps a character whole when a chunk ends inside it.
  input.setEncoding('utf8').on('data', (chunk: string) => splitter.push(chunk));
  // A listener alone does not start a stream that was paused, as by `pauseOnConnect`.
  input.resume();
  input
    .on('end', end)
    .on('error', end)
    .on('close', () => end());
}

/** Past this, joining saves nothing, and would hide a full pipe from the writer. */
const JOIN_LIMIT = 65_536;

/** A tick runs after the promises that are ready, so their lines join in too. */
const afterPromises = (flush: () => void): void => void Promise.resolve().then(() => process.nextTick(flush));

/**
 * Joins lines into one write, since a system call costs more than serving a request. `schedule` says how long the
 * first line waits for others.
 */
export class LineWriter {
  readonly #output: Writable;
  readonly #write: Writable['write'];
  readonly #maxQueuedBytes: number;
  readonly #schedule: (flush: () => void) => void;
  #joined = '';

  constructor(output: Writable, { maxQueuedBytes = MAX_QUEUED_BYTES }: QueueLimit, schedule = afterPromises) {
    this.#output = output;
    this.#schedule = schedule;
    // Taken now, because `serveStdio` then points stdout's own `write` at stderr.
    this.#write = output.write.bind(output);
    this.#maxQueuedBytes = maxQueuedBytes;
  }

  get isFull(): boolean {
    return this.#output.writableLength > this.#maxQueuedBytes;
  }

  write(line: string): void {
    if (this.#joined === '') this.#schedule(this.flush);
    this.#joined += `${line}\n`;
    if (this.#joined.length > JOIN_LIMIT) this.flush();
  }

  readonly flush = (): void => {
    const text = this.#joined;
    this.#joined = '';
    if (text !== '') this.#send(text);
  };

  /** Resolves when everything so far has been handed to the system, or cannot be. */
  drained(): Promise<void> {
    this.flush();
    return new Promise((resolve) => this.#send('', () => resolve()));
  }

  /** A stream whose own `write` throws is stuck for good, so it is failed as if it had reported the error. */
  #send(text: string, onDone?: () => void): void {
    if (!this.#output.writable) return onDone?.();
    try {
      this.#write(text, onDone);
    } catch (cause) {
      this.#output.destroy(new Error('The output could not be written to', { cause }));
      onDone?.();
    }
  }
}
