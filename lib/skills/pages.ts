// The extension's two lists come in pages, as the core's do: each result but the last has a `nextCursor`, which the
// next request sends back. Some servers end with an empty one, which then brings the first page again, nothing, or a
// refusal. That is read as the end.
// https://modelcontextprotocol.io/specification/2026-07-28/server/utilities/pagination
import { type Client, type JsonObject, LimitError, ProtocolError, type RequestOptions, RpcError } from 'baremcp/client';
import { INVALID_PARAMS } from '../jsonrpc/errors.ts';

/** What a listing takes besides the options of a request. */
export interface SkillListOptions extends RequestOptions {
  /** Default: 1,000. */
  maxPages?: number;
  /** Of all the pages before the last. Default: 64 MiB. */
  maxListBytes?: number;
  /** Is told of each entry that is invalid, and so left out, and of an empty cursor that leads nowhere. */
  onError?: (error: Error) => unknown;
}

/** A paginated method. `field` holds each page, and `parse` throws for an entry that is invalid. */
interface List<Entry> {
  method: string;
  params?: JsonObject;
  field: string;
  parse: (entry: unknown) => Entry;
}

/** The valid entries of every page. */
export async function readPages<Entry>(client: Client, list: List<Entry>, options: SkillListOptions): Promise<Entry[]> {
  const { method, params, field, parse } = list;
  const { maxPages = 1000, maxListBytes = 67_108_864, onError, ...request } = options;
  const entries: Entry[] = [];
  const endAtEmptyCursor = () => {
    report(
      onError,
      new ProtocolError(`${method} has an empty nextCursor that leads to no further page; it is read as the end`),
    );
    return entries;
  };
  let cursor: string | undefined;
  let firstPage: unknown[] | undefined;
  for (let pages = 1, characters = 0; ; pages++) {
    let result: JsonObject;
    try {
      result = await client.request(method, { ...params, cursor }, request);
    } catch (error) {
      if (cursor === '' && error instanceof RpcError && error.code === INVALID_PARAMS) return endAtEmptyCursor();
      throw error;
    }
    const page = result[field];
    if (!Array.isArray(page)) throw new ProtocolError(`the answer to ${method} has no array in "${field}"`);
    const isFirstAgain = cursor === '' && JSON.stringify(page) === JSON.stringify(firstPage);
    if (isFirstAgain || (cursor === '' && page.length === 0 && result.nextCursor === '')) return endAtEmptyCursor();
    firstPage ??= page;
    for (const entry of page) {
      try {
        entries.push(parse(entry));
      } catch (error) {
        report(onError, error as Error);
      }
    }
    if (typeof result.nextCursor !== 'string') return entries;
    if (result.nextCursor === cursor) throw new ProtocolError(`${method} repeats its cursor`);
    if (pages >= maxPages) throw new LimitError(`${method} has more pages than maxPages (${maxPages})`);
    characters += JSON.stringify(result).length;
    if (characters > maxListBytes) throw new LimitError(`${method} is larger than maxListBytes (${maxListBytes})`);
    cursor = result.nextCursor;
  }
}

/** Tells `onError`. What that throws or rejects with is ignored, since there is nowhere left to report it. */
export function report(onError: SkillListOptions['onError'], error: Error): void {
  (async () => onError?.(error))().catch(() => {});
}
