// Telling whether a server speaks the older HTTP+SSE: it answers a GET with a stream whose first event names the URL
// that takes messages.
// https://modelcontextprotocol.io/specification/2024-11-05/basic/transports#http-with-sse
import { eventsOf, isStream, type RawResponse } from './http-raw.ts';

/** The URL for messages, and the rest of the stream. Throws if the response to a GET of `url` is not HTTP+SSE. */
export async function readEndpoint(
  received: RawResponse,
  url: URL,
  maxBytes: number,
): Promise<{ endpoint: URL; events: ReturnType<typeof eventsOf> }> {
  const events = eventsOf(received, maxBytes);
  let first = isStream(received) ? (await events.next()).value : undefined;
  while (first && !first.data?.text) first = (await events.next()).value;
  const endpoint = first?.event === 'endpoint' ? new URL(first.data?.text.trim() ?? '', url) : undefined;
  // The user's credentials go to no other origin.
  if (endpoint?.origin !== url.origin) throw new Error('not HTTP+SSE');
  return { endpoint, events };
}
