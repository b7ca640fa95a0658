// A target named by `--url`: its headers, and what to try when it cannot be reached. A header or a URL may hold a
// credential, so no message here quotes either.
import { HttpError } from '../http/error.ts';
import { ClosedError, messageOf } from '../jsonrpc/errors.ts';
import { type Invocation, UsageError } from './command.ts';

/** Reads `Name: value` lines. The values of a repeated name are joined, as HTTP joins them. */
export function headersIn(lines: string[]): Record<string, string> {
  const headers = new Map<string, string>();
  for (const [index, line] of lines.entries()) {
    const [, name, value] = /^([^\s:]+):\s*(.+)$/s.exec(line.trim()) ?? [];
    if (!name || !value) {
      const which = lines.length > 1 ? `--header number ${index + 1}` : '--header';
      throw new UsageError(`${which} needs a name, a colon and a value, quoted whole, as in --header 'K: V'`);
    }
    const key = name.toLowerCase();
    headers.set(key, headers.has(key) ? `${headers.get(key)}, ${value}` : value);
  }
  return Object.fromEntries(headers);
}

/** Adds what to do at the command line, if the error is one of the usual ways for a URL to fail. */
export function withAdvice(error: unknown, { flags }: Invocation): unknown {
  const advise = (advice: string) => new Error(`${messageOf(error)}; ${advice}`, { cause: error });
  if (error instanceof ClosedError && flags.url && error.message.includes('ECONNREFUSED')) {
    return advise('check that the server is running, and on that port');
  }
  if (!(error instanceof HttpError)) return error;
  if (error.status === 404) return advise('check the path in --url, which is often /mcp');
  // Where a login could help, the error says so already.
  if (error.status !== 401 || (!flags.header && error.message.includes('baremcp login'))) return error;
  return advise(
    flags.header ? 'check the credentials in --header' : "send credentials, as in --header 'Authorization: Bearer KEY'",
  );
}
