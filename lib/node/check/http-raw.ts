// What the checker's HTTP wire stands on: a request with exactly the headers given, and its response as it came.
import http from 'node:http';
import https from 'node:https';
import { type Decoded, decodeUtf8 } from './utf8.ts';

export const STREAM = 'text/event-stream';

/** Headers by lower-case name. One that is `undefined` is left out. */
export type Fields = Record<string, string | undefined>;

export interface RawResponse {
  status: number;
  headers: Fields;
  body: AsyncIterable<Uint8Array> | Iterable<Uint8Array>;
}

/** Goes through the user's `fetch`, if there is one and it would leave the headers alone. `given` are the user's own. */
export async function rawRequest(
  url: URL,
  { method, fields, body, signal }: { method: string; fields: Fields; body?: string; signal: AbortSignal },
  { fetch, headers: given }: { fetch?: typeof globalThis.fetch; headers?: Fields },
): Promise<RawResponse> {
  const headers = Object.fromEntries(
    Object.entries(fields).flatMap(([name, one]) => (one === undefined ? [] : [[name, one]])),
  );
  // Fetch has its own ideas of Host and Origin, and may put a saved token where a probe wants none or a made-up one.
  const probesToken =
    'authorization' in fields && (!fields.authorization || fields.authorization !== given?.authorization);
  const isExact = 'host' in fields || 'origin' in fields || probesToken;
  if (!fetch || isExact) return plainRequest(url, { method, headers, signal }, body);
  const response = await fetch(url, { method, headers, body, signal, redirect: 'manual' });
  return { status: response.status, headers: Object.fromEntries(response.headers), body: response.body ?? [] };
}

/** On a connection of its own, so that what one request breaks is never blamed on the next. */
function plainRequest(url: URL, options: http.RequestOptions, body?: string): Promise<RawResponse> {
  return new Promise((resolve, reject) => {
    const request = (url.protocol === 'https:' ? https : http).request(
      url,
      { ...options, agent: false },
      (response) => {
        const headers = Object.entries(response.headers).map(([name, value]) => [name, [value].flat().join(', ')]);
        // A response may break before it is read, and then says so to its reader.
        response.on('error', () => {});
        resolve({ status: response.statusCode ?? 0, headers: Object.fromEntries(headers), body: response });
      },
    );
    request.on('error', reject).end(body === undefined ? undefined : Buffer.from(body));
  });
}

export const isStream = ({ headers }: RawResponse): boolean =>
  headers['content-type']?.toLowerCase().startsWith(STREAM) ?? false;

/** Throws a `RangeError` past `maxBytes`. */
export async function wholeBody({ body }: RawResponse, maxBytes: number): Promise<Decoded> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of body) {
    if ((bytes += chunk.length) > maxBytes) throw new RangeError('larger than maxMessageBytes');
    chunks.push(chunk);
  }
  return decodeUtf8(Buffer.concat(chunks));
}

type ServerEvent = { id?: string; event?: string; retry?: number; data?: Decoded };

/** Each event with just the fields that it had, which a client's parser does not tell. Throws as `wholeBody` does. */
export async function* eventsOf({ body }: RawResponse, maxBytes: number): AsyncGenerator<ServerEvent, undefined> {
  let [event, partial, afterCr]: [ServerEvent, string, boolean] = [{}, '', false];
  let data: string | undefined;
  for await (const bytes of body) {
    const chunk = Buffer.from(bytes).toString('latin1');
    const lines = chunk.slice(afterCr && chunk[0] === '\n' ? 1 : 0).split(/\r\n?|\n/);
    if (chunk) afterCr = chunk.endsWith('\r');
    lines[0] = partial + lines[0];
    partial = lines.pop() ?? '';
    for (const line of lines) {
      // The stream may open with a byte order mark.
      const [, field, value = ''] = /^(?:\xef\xbb\xbf)?(data|id|event|retry)(?:: ?(.*))?$/s.exec(line) ?? [];
      if (field === 'data') data = data === undefined ? value : `${data}\n${value}`;
      else if (field === 'id' || field === 'event') event[field] = decodeUtf8(value).text;
      else if (field && /^\d+$/.test(value)) event.retry = Number(value);
      else if (line === '' && (data !== undefined || Object.keys(event).length > 0)) {
        yield data === undefined ? event : { ...event, data: decodeUtf8(data) };
        [event, data] = [{}, undefined];
      }
    }
    if ((data?.length ?? 0) + partial.length > maxBytes) throw new RangeError('larger than maxMessageBytes');
  }
}
