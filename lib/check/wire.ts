// How the checker, the recorder and replay reach a server: a wire sends any text at all, and tells what happened as
// the events of a transcript. The wires themselves, to a subprocess and over HTTP, are in node/check/.
import type { JsonObject } from '../jsonrpc/messages.ts';
import type { MaybePromise, Signal, Timers } from '../jsonrpc/platform.ts';
import type { TranscriptEvent } from './transcript.ts';
import { parseBounded } from './values.ts';

/** Something that one side did on a live connection, which has no place in a file yet. */
export type WireEvent = Omit<TranscriptEvent, 'line'>;

/** What to send besides the text, or instead of what a good client would. */
export interface WireSendOptions extends Pick<TranscriptEvent, 'wrong' | 'madeUp'> {
  /** HTTP only. Default: POST. */
  method?: string;
  /** HTTP only. Laid over the headers that the message calls for; `undefined` leaves one out. */
  headers?: Record<string, string | undefined>;
}

/** One connection to a server: a process of its own, or a session of its own. */
export interface Wire {
  /**
   * Reports the client's event before it returns. Over HTTP, it returns the `id` of the exchange, and a message that
   * must wait for the handshake is reported when it goes.
   */
  send(text: string | undefined, sending?: WireSendOptions): number | undefined;
  /** HTTP only: leaves a response before its end. */
  drop?(exchange: number): void;
  /** Ends the connection as a good client would, and resolves when nothing of it is left. */
  close(): Promise<void>;
}

/** A server that can be connected to any number of times. */
export interface Target {
  transport: 'stdio' | 'http';
  /** The clock by which a replay waits for it. */
  timers: Timers;
  /** HTTP only: whether it is reached on loopback. */
  isLocal?: boolean;
  /** The credentials that it gives the server. A check shows none of them, though the server repeats them. */
  secrets?(): string[];
  /** `onEvent` gets both sides' events in the order seen, with credentials in headers redacted. Rejects if it cannot start. */
  dial(onEvent: (event: WireEvent) => void): MaybePromise<Wire>;
  /** HTTP only: follows the `WWW-Authenticate` of a 401 to the OAuth metadata, with no credentials. */
  lookUpOAuth?(challenge: string, signal?: Signal): Promise<OAuthLookup[]>;
}

/** What came of looking for one document of OAuth metadata, with no credentials. An event holds it as `http.oauth`. */
export interface OAuthLookup {
  /** Whose it is: the MCP server's, or an authorization server's. */
  kind: 'resource' | 'issuer';
  /** The URL of that server. */
  of: string;
  /** Absent if none was found. */
  document?: JsonObject;
  /** Why it could not be read, where that is more than its absence. */
  fault?: string;
  /** The same, where another host was down, which need not be the server's fault. */
  unreachable?: string;
}

/** What `lost` says of a line whose text has U+FFFD in place of such bytes. */
export const NOT_UTF8 = 'bytes that are not UTF-8';

/** A text as an event holds it: as a parsed `message` where it can be, and otherwise `raw`. */
export function carried(text: string | undefined): Pick<WireEvent, 'message' | 'raw'> {
  if (text === undefined) return {};
  const message = parseBounded(text);
  // Parsing would round a huge id.
  return message === undefined || /"id"\s*:\s*-?\d{16}/.test(text) ? { raw: text } : { message };
}
