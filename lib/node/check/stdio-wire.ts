// A wire to a subprocess: any text goes to its stdin, and each line of its stdout comes back as an event, JSON or not.
// https://modelcontextprotocol.io/specification/2026-07-28/basic/transports/stdio
import { finished } from 'node:stream';
import { parseBounded } from '../../check/values.ts';
import { carried, type Target, type WireEvent } from '../../check/wire.ts';
import { LineSplitter } from '../../jsonrpc/lines.ts';
import { MAX_MESSAGE_BYTES } from '../../jsonrpc/messages.ts';
import { launch, stop } from '../process.ts';
import type { SpawnOptions } from '../spawn.ts';
import { secretsInCommand } from './secrets.ts';
import { StderrTail } from './stderr-tail.ts';
import { decodeUtf8 } from './utf8.ts';

/** How to start a server that is to be checked. */
export interface StdioTargetOptions extends SpawnOptions {
  /** A longer line ends the connection. Default: 32 MiB. */
  maxMessageBytes?: number;
  /** Takes secrets out of what is quoted from its stderr. */
  hide?: (text: string) => string;
}

/** How long the pipes may stay open after an exit, or the process after its output ends. */
const LINGER_MS = 100;

/** A server that is started anew for each connection. */
export function stdioTarget(options: StdioTargetOptions): Target {
  const { graceMs = 2000, maxMessageBytes = MAX_MESSAGE_BYTES, hide = (text) => text } = options;
  const name = `server "${options.name ?? [options.command, ...(options.args ?? [])].join(' ')}"`;
  return {
    transport: 'stdio',
    timers: globalThis,
    secrets: () => secretsInCommand(options),
    async dial(onEvent) {
      const child = await launch(options, name).catch(({ message }: Error) => Promise.reject(new Error(hide(message))));
      const stderr = new StderrTail();
      let isOver = false;
      let closing: Promise<void> | undefined;
      let timer: NodeJS.Timeout | undefined;
      let onOver = () => {};
      const finish = (event: WireEvent) => {
        clearTimeout(timer);
        if (isOver) return;
        isOver = true;
        onEvent(event);
        onOver();
      };
      const reportEnd = () => {
        const { exitCode, signalCode } = child;
        const exit = exitCode === null ? 'closed its output' : `exited with status ${exitCode}`;
        const end = `${signalCode ? `was killed by ${signalCode}` : exit}${stderr.quote(hide)}`;
        finish({ from: 'server', end });
      };
      // `close` never comes while a grandchild holds the pipes.
      const reportSoon = () => void setTimeout(() => setImmediate(reportEnd), LINGER_MS).unref();
      child.on('close', reportEnd).on('exit', reportSoon);
      // A broken pipe means an exit, which is reported with more to say.
      child.stdin.on('error', () => {});
      child.stderr.setEncoding('utf8').on('data', (text: string) => {
        stderr.add(text);
        options.onStderr?.(text);
      });
      const onLine = (bytes: string) => {
        const { text, ...loss } = decodeUtf8(bytes);
        // Trimming also takes off a byte order mark.
        const line = text.trimStart();
        if (line && !isOver) onEvent({ from: 'server', ...carried(line), ...loss });
      };
      // The limit is ours, so it is our side that leaves.
      const onTooLong = () =>
        finish({ from: 'client', end: `left at a line longer than maxMessageBytes, ${maxMessageBytes}` });
      const lines = new LineSplitter({ maxBytes: maxMessageBytes, onLine, onTooLong }, ({ length }) => length);
      child.stdout.setEncoding('latin1').on('data', (bytes: string) => lines.push(bytes));
      finished(child.stdout, () => {
        lines.flush();
        reportSoon();
      });

      async function close(): Promise<void> {
        if (!isOver) {
          onEvent({ from: 'client', end: 'closed its output' });
          child.stdin.end();
          timer = setTimeout(() => finish({ from: 'client', waited: graceMs }), graceMs);
          await new Promise<void>((resolve) => (onOver = resolve));
        }
        await stop(child, Math.min(graceMs, 500));
      }

      return {
        send(text, { wrong, madeUp } = {}) {
          if (text === undefined || isOver || closing) return undefined;
          // Parsing would round a huge id, and hide a CR or a byte order mark.
          const content = JSON.stringify(parseBounded(text)) === text ? carried(text) : { raw: text };
          onEvent({ from: 'client', ...content, ...(wrong && { wrong }), ...(madeUp && { madeUp }) });
          child.stdin.write(`${text}\n`);
          return undefined;
        },
        close: () => (closing ??= close()),
      };
    },
  };
}
