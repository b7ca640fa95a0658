// A request whose answer was lost on the way may or may not have run. From 2026-07-28 a broken stream cannot be resumed,
// and the spec has the client send the request anew, under a new id. This client does that for the requests that do no
// harm if they run twice. A tool may act, so whether to call it again is left to the caller.
// https://modelcontextprotocol.io/specification/2026-07-28/changelog#major-changes
import { ClosedError } from '../jsonrpc/errors.ts';

/** One exchange broke off after its request had left. The connection as a whole goes on. */
export class BrokenOffError extends ClosedError {}

/** Whether this is one of the spec's requests that do no harm if they run twice. */
export const isRepeatable = (method: string): boolean =>
  /^(ping|(tools|prompts|resources|resources\/templates)\/list|prompts\/get|resources\/(read|(un)?subscribe)|completion\/complete|logging\/setLevel)$/.test(
    method,
  );
