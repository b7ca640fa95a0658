// Pagination: a list is read to its end, by cursors that mean nothing to us.
import { LimitError, ProtocolError, RpcError } from '../jsonrpc/errors.ts';
import { isObject } from '../jsonrpc/messages.ts';
import type { RequestOptions } from './options.ts';
import type { Session } from './session.ts';

/** The entries under `field` of every page. One with no string in `key` is left out and reported. */
export async function listAll<T>(
  session: Session,
  method: string,
  field: string,
  key: string,
  options: RequestOptions,
): Promise<T[]> {
  const { link, cache } = session;
  const { maxPages = 1000 } = link.options;
  const entries: T[] = [];
  const seen = new Set<string>();
  const hits = cache.hits;
  for (let cursor: string | undefined; ; ) {
    const result = await session
      .request(method, cursor === undefined ? undefined : { cursor }, options)
      .catch((error: unknown) => {
        if (!(error instanceof RpcError) || cache.hits === hits || options.fresh) throw error;
      });
    // The cursor came from a cached page, and the list has moved on since.
    if (!result) return listAll(session, method, field, key, { ...options, fresh: true });

    const page = result[field];
    if (!Array.isArray(page)) throw new ProtocolError(`the answer to ${method} has no array in "${field}"`);
    for (const entry of page) {
      if (isObject(entry) && typeof entry[key] === 'string') entries.push(entry as T);
      else link.report(new ProtocolError(`left out an entry of ${method} that has no ${key}`));
    }
    // Any string is a cursor, the empty one too.
    if (typeof result.nextCursor !== 'string') return entries;
    cursor = result.nextCursor;
    if (seen.has(cursor)) throw new ProtocolError(`${method} repeats the cursor ${JSON.stringify(cursor)}`);
    if (seen.add(cursor).size >= maxPages) throw new LimitError(`${method} has more pages than maxPages (${maxPages})`);
  }
}
