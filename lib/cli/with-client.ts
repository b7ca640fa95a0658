// A connection to the command's target, which lasts as long as the work.
import { type Client, connect } from '../client/client.ts';
import type { ClientOptions } from '../client/options.ts';
import { followTasks } from '../tasks/client.ts';
import { clientOptionsIn, warnIfNoLog } from './client-flags.ts';
import { type Invocation, VERSION } from './command.ts';
import { formAnswerer, URL_CAPABILITY } from './form.ts';
import { StderrLog } from './stderr-log.ts';
import { transportFor } from './target.ts';
import { ARROWS, err, oneLine, warn } from './terminal.ts';
import { withAdvice } from './url.ts';

/** Connects to the target, does the work, and closes, however the work ends. */
export async function withClient<T>(
  invocation: Invocation,
  work: (client: Client) => Promise<T>,
  options: Partial<ClientOptions> = {},
): Promise<T> {
  const { revision, timeoutMs, signal, trace } = invocation;
  const flagged = clientOptionsIn(invocation);
  const log = new StderrLog(trace);
  const finished = new AbortController();
  let client: Client | undefined;
  const elicit = formAnswerer(() => client?.serverInfo?.name, finished.signal);
  try {
    client = await connect(await transportFor(invocation, log.write), {
      name: 'baremcp',
      version: VERSION,
      revision,
      timeoutMs,
      signal,
      tasks: followTasks,
      onError: (error) => warn(error.message),
      elicit,
      awaitUrl: elicit.awaitUrl,
      capabilities: URL_CAPABILITY,
      ...flagged,
      ...options,
      onWire(from, text) {
        if (trace) err.line(err.paint('dim', `${ARROWS[from]} ${oneLine(text)}`));
        options.onWire?.(from, text);
      },
    });
    log.flush();
    warnIfNoLog(invocation, client);
    return await work(client);
  } catch (error) {
    throw withAdvice(error, invocation);
  } finally {
    finished.abort();
    await client?.close();
    log.flush();
  }
}
