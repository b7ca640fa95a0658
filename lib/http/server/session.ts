// A session of the handshake era: one connection that outlives HTTP requests. Its event streams outlive them too.
// Each event has the id `stream-number`, and a client that lost a stream asks for what came after its last one.
// https://modelcontextprotocol.io/specification/2025-11-25/basic/transports#resumability-and-redelivery
import { Connection } from '../../server/connection.ts';
import type { Server } from '../../server/server.ts';
import { HttpError } from '../error.ts';
import type { Journal } from './journal.ts';
import { COMMENT, eventOf, type Outlet } from './outlet.ts';
import { abandon, type Events } from './post.ts';

interface Stream extends Events {
  /** The response that carries it, or that last did. */
  outlet: Outlet;
  count: number;
}

const RETRY_MS = 1000;

/** More than the lists and resources that one client can subscribe to. */
const MAX_HELD = 16_384;

export class Session {
  readonly id = crypto.randomUUID();
  readonly connection: Connection;
  /** The id of the principal that began it. */
  readonly owner: string | undefined;
  /** The responses that are open. With none, the session is idle, and has been since `lastUsed`. */
  outlets = 0;
  lastUsed = 0;
  /** On HTTP+SSE, the one stream that carries everything. */
  legacy?: Events;
  readonly #journal: Journal;
  readonly #streams = new Map<string, Stream>();
  #streamCount = 0;
  /** The stream of the client's GET, for messages that belong to no request. */
  #listening?: Stream;
  /** Such messages wait here while that stream is down. A change that is announced twice waits once. */
  readonly #held = new Set<string>();

  constructor(server: Server, environment: Connection['environment'], journal: Journal, owner: string | undefined) {
    this.connection = new Connection(server, { ...environment, push: (text) => this.#push(text) });
    this.#journal = journal;
    this.owner = owner;
  }

  /** Starts a stream on a response. */
  begin(outlet: Outlet): Stream {
    const name = String(++this.#streamCount);
    const stream: Stream = {
      outlet,
      count: 0,
      send: (text) => {
        const id = `${name}-${++stream.count}`;
        const event = `id: ${id}\n${eventOf(text)}`;
        this.#journal.keep(this.id + id, event);
        stream.outlet.write(event);
      },
      end: () => {
        this.#streams.delete(name);
        stream.outlet.end();
      },
      disconnect(retryMs = RETRY_MS) {
        stream.outlet.write(`retry: ${Math.max(0, Math.round(retryMs)) || 0}\n\n`);
        stream.outlet.end();
      },
    };
    this.#streams.set(name, stream);
    // An empty event gives the client an id to resume from. Clients of older revisions would choke on it.
    outlet.write(this.connection.peer?.revision.polling ? `id: ${name}-0\nretry: ${RETRY_MS}\ndata: \n\n` : COMMENT);
    return stream;
  }

  /** Serves a GET: it resumes a stream, or else replaces the one that listens. */
  listen(outlet: Outlet, lastEventId: string | undefined): void {
    if (lastEventId) this.#resume(outlet, lastEventId);
    else {
      this.#listening?.end();
      this.#listening = this.begin(outlet);
    }
    const held = [...this.#held];
    this.#held.clear();
    for (const text of held) this.#push(text);
    outlet.hold();
  }

  close(): void {
    abandon(this.connection, 'The session ended');
    this.legacy?.end();
    for (const stream of this.#streams.values()) stream.end();
  }

  #resume(outlet: Outlet, lastEventId: string): void {
    const [, name = '', seen] = /^(\d+)-(\d+)$/.exec(lastEventId) ?? [];
    const stream = this.#streams.get(name);
    let missed = '';
    let count = Number(seen);
    for (let event; (event = this.#journal.get(`${this.id}${name}-${count + 1}`)); count++) missed += event;
    if (stream ? count !== stream.count : !missed) {
      throw new HttpError(400, 'Nothing after this Last-Event-ID is kept (maxReplayBytes)');
    }
    outlet.write(missed || COMMENT);
    if (!stream) return outlet.end();
    stream.outlet.end();
    stream.outlet = outlet;
  }

  #push(text: string): void {
    if (this.legacy) this.legacy.send(text);
    else if (this.#listening?.outlet.closed === false) this.#listening.send(text);
    else if (this.#held.size < MAX_HELD) this.#held.add(text);
  }
}
