// What a user can tell the OAuth client, and what it keeps between runs.
import type { JsonObject } from '../../jsonrpc/messages.ts';
import type { MaybePromise } from '../../jsonrpc/platform.ts';
import type { CryptoKey, JwtAlgorithm } from '../jwt.ts';
import type { Fetch } from '../web.ts';
import type { Dpop } from './dpop.ts';
import type { Grant } from './grants.ts';

/** How to get tokens for one server. */
export interface OAuthOptions {
  /** How a token is obtained. Without it, only tokens from the store are used and refreshed. */
  grant?: Grant;
  /** A client that is registered already. */
  client?: OAuthClient;
  /** The HTTPS URL of a client ID metadata document, used as the id where the authorization server allows that. */
  clientMetadataUrl?: string;
  /** Sent if the client must register itself, such as `client_name`. */
  clientMetadata?: JsonObject;
  /** What to ask for at first. Default: what the server's challenge names, or else its metadata. */
  scopes?: readonly string[];
  /** Default: memory. */
  store?: TokenStore;
  /** Binds tokens to a key: the value of `dpop()`. */
  dpop?: Dpop;
  /** Stands in for the global `fetch`. */
  fetch?: Fetch;
}

/** A client as an authorization server knows it. */
export interface OAuthClient {
  id: string;
  secret?: string;
  /** Signs a JWT instead of sending a secret. A string is PKCS #8 in PEM. */
  privateKey?: { key: CryptoKey | string; algorithm: JwtAlgorithm; id?: string };
  /** Who registered it. Its credentials go to no other. Default: the first issuer that it is used with. */
  issuer?: string;
  /** How it sends its secret. Default: by what the authorization server supports. */
  method?: string;
}

/** The tokens for one server. */
export interface Tokens {
  issuer: string;
  resource: string;
  clientId?: string;
  accessToken: string;
  type: 'Bearer' | 'DPoP';
  refreshToken?: string;
  /** In milliseconds since 1970. */
  expiresAt?: number;
  /** Those asked for, and those granted. */
  scopes: string[];
}

/** A client that registered itself. */
export interface Registration extends OAuthClient {
  redirectUri: string;
}

/** What a store holds: tokens by the URL of their server, and registrations by issuer. */
export interface Stored {
  tokens: Tokens;
  clients: Registration;
}

/** Keeps secrets between runs, as JSON. `tokenFile` from `baremcp/node/auth` is one. */
export interface TokenStore {
  get<Kind extends keyof Stored>(kind: Kind, key: string): MaybePromise<Stored[Kind] | undefined>;
  /** Deletes, if there is no value. */
  set<Kind extends keyof Stored>(kind: Kind, key: string, value: Stored[Kind] | undefined): MaybePromise<void>;
}

export function memoryStore(): TokenStore {
  const entries = new Map<string, unknown>();
  return {
    get: (kind, key) => entries.get(`${kind} ${key}`) as never,
    set: (kind, key, value) => void entries.set(`${kind} ${key}`, value),
  };
}
