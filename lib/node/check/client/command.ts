// A client under test that is a command. `{server}` or `{url}` among its words tells it where the server is.
import { fileURLToPath } from 'node:url';
import { launch, stop } from '../../process.ts';
import { StderrTail } from '../stderr-tail.ts';

/** A client that can be run any number of times. */
export interface ClientUnderTest {
  transport: 'stdio' | 'http';
  /** The server listens on this loopback port: for HTTP, or for the lines of stdio. Rejects if it cannot start. */
  start(port: number): Promise<RunningClient>;
}

export interface RunningClient {
  /** Resolves to how it ended, such as `exited with status 1`. */
  ended: Promise<string>;
  /** Resolves when nothing of it is left. */
  stop(): Promise<void>;
}

const RELAY = fileURLToPath(new URL('./relay.js', import.meta.url));

/** Nothing, unless the words have exactly one kind of placeholder. */
export function clientCommand(
  words: readonly string[],
  onStderr?: (text: string) => void,
): ClientUnderTest | undefined {
  const [isStdio, isHttp] = ['{server}', '{url}'].map((mark) => words.some((word) => word.includes(mark)));
  if (isStdio === isHttp) return undefined;
  return {
    transport: isHttp ? 'http' : 'stdio',
    async start(port) {
      const server = [process.execPath, RELAY, String(port)];
      const [command = '', ...args] = words.flatMap((word) =>
        word === '{server}'
          ? server
          : word
              .replaceAll('{server}', () => server.map(quoted).join(' '))
              .replaceAll('{url}', `http://127.0.0.1:${port}/mcp`),
      );
      // It is the user's own program, so it gets the environment that it would get from a shell.
      const child = await launch({ command, args, env: process.env }, 'the client');
      const stderr = new StderrTail();
      child.stdin.on('error', () => {}).end();
      child.stdout.resume();
      child.stderr.setEncoding('utf8').on('data', (text: string) => {
        stderr.add(text);
        onStderr?.(text);
      });
      const ended = new Promise<string>((resolve) => {
        const report = (status: number | null, signal: string | null) => {
          const last = status === 0 ? '' : stderr.quote();
          resolve(`${signal ? `was killed by ${signal}` : `exited with status ${status}`}${last}`);
        };
        // `close` never comes while a grandchild holds the pipes.
        child.on('close', report).on('exit', (status, signal) => setTimeout(report, 100, status, signal).unref());
      });
      return { ended, stop: () => stop(child, 100) };
    },
  };
}

/** For `{server}` inside a longer word, which a shell or the client will split. */
const quoted = (word: string): string =>
  /^[\w/.:@+-]+$/.test(word) ? word : process.platform === 'win32' ? `"${word}"` : `'${word.replaceAll("'", "'\\''")}'`;
