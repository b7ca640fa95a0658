// Results that the server allowed us to reuse, until their time is up or it announces a change. Each client has
// its own cache, so a private result never reaches another user.
import type { JsonObject, Notification } from '../jsonrpc/messages.ts';

const TRACE_CONTEXT = ['traceparent', 'tracestate', 'baggage'];

export class Cache {
  /** Kept as text, so that no caller can change what the next one gets. */
  readonly #entries = new Map<string, { json: string; expires: number }>();
  #characters = 0;
  /** Counts changes. A result that was on its way during one may be stale already. */
  changes = 0;
  hits = 0;
  /** Past this many characters of JSON, the oldest results are dropped. */
  readonly #maxCharacters: number;

  constructor(maxCharacters = 16_777_216) {
    this.#maxCharacters = maxCharacters;
  }

  /** A request that carries answers to questions has no key: the spec forbids caching its result. */
  static keyFor(method: string, params: JsonObject | undefined, meta: JsonObject = {}): string | undefined {
    if (params?.inputResponses !== undefined || params?.requestState !== undefined) return undefined;
    const relevant = Object.entries(meta).filter(([name]) => !TRACE_CONTEXT.includes(name));
    return `${method} ${JSON.stringify([params, relevant])}`;
  }

  get(key: string): JsonObject | undefined {
    const entry = this.#entries.get(key);
    if (!entry || Date.now() >= entry.expires) return undefined;
    this.hits++;
    return JSON.parse(entry.json);
  }

  set(key: string, result: JsonObject): void {
    const { ttlMs } = result;
    this.#delete(key);
    if (typeof ttlMs !== 'number' || ttlMs <= 0) return;
    const json = JSON.stringify(result);
    if (key.length + json.length > this.#maxCharacters) return;
    this.#entries.set(key, { json, expires: Date.now() + ttlMs });
    this.#characters += key.length + json.length;
    for (const oldest of this.#entries.keys()) {
      if (this.#characters <= this.#maxCharacters) break;
      this.#delete(oldest);
    }
  }

  /** Drops every result whose method starts with `prefix`. */
  drop(prefix: string): void {
    this.changes++;
    for (const key of this.#entries.keys()) if (key.startsWith(prefix)) this.#delete(key);
  }

  /** An update may name a part of what was read, so it drops every read. */
  hear({ method }: Notification): void {
    const list = /^notifications\/(\w+\/)list_changed$/.exec(method)?.[1];
    if (list) this.drop(list);
    if (method === 'notifications/resources/updated') this.drop('resources/read');
  }

  #delete(key: string): void {
    const entry = this.#entries.get(key);
    if (entry) this.#characters -= key.length + entry.json.length;
    this.#entries.delete(key);
  }
}
