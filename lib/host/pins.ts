// Pinning. A model obeys a tool's description, so a server that was reviewed once must not be able to rewrite one
// unseen. A pin is the digest of a tool's definition as it was accepted, and a tool that differs from its pin is
// withheld.
import type { MaybePromise } from '../jsonrpc/platform.ts';
import { canonicalJson } from '../schema/json.ts';

/** Keeps the accepted digest of each tool. `pinFile` from `baremcp/node/host` is one. */
export interface PinStore {
  /** By the server's own names for its tools. Nothing, for a server that has never been seen. */
  get(server: string): MaybePromise<ReadonlyMap<string, string> | undefined>;
  /** Adds these pins to the server's, replacing those of the same name. */
  add(server: string, pins: ReadonlyMap<string, string>): MaybePromise<void>;
}

/** SHA-256, in hex, of a value's JSON with its keys sorted. */
export async function digestOf(value: unknown): Promise<string> {
  const digest = await crypto.subtle.digest('SHA-256', new TextEncoder().encode(canonicalJson(value)));
  return Array.from(new Uint8Array(digest), (byte) => byte.toString(16).padStart(2, '0')).join('');
}
