// A verifier for tokens that are JWTs, by the keys that their issuer publishes.
import { HttpError } from '../../http/error.ts';
import { isObject, type JsonObject } from '../../jsonrpc/messages.ts';
import { algorithmOf, type CryptoKey, type JwtAlgorithm, parseJwt, seconds } from '../jwt.ts';
import { type Fetch, requestJson, secureUrl, stringsIn } from '../web.ts';
import type { Verifier } from './resource.ts';

/** Which JWTs are good. */
export interface JwtVerifierOptions {
  /** Exactly as it stands in `iss`. */
  issuer: string;
  /** Where its keys are: the `jwks_uri` of its metadata. */
  jwksUrl: string;
  /** What `aud` must hold. Default: the `resource` of the server. */
  audience?: string;
  /** Default: RS256 and ES256. */
  algorithms?: readonly JwtAlgorithm[];
  /** How far the clocks may differ. Default: 5,000. */
  leewayMs?: number;
  /** For how long the keys are used before they are fetched again. Default: 600,000. */
  keysMaxAgeMs?: number;
  /** The least time between two fetches, which an unknown key brings on. Default: 5,000. */
  keysCooldownMs?: number;
  fetch?: Fetch;
}

/** Checks a token's signature, issuer, audience and time. The principal is its `sub`, under that issuer. */
export function jwtVerifier(options: JwtVerifierOptions): Verifier {
  const { issuer, algorithms = ['RS256', 'ES256'], leewayMs = 5000 } = options;
  if (typeof issuer !== 'string' || !issuer) throw new TypeError('A JWT verifier needs an issuer');
  algorithms.forEach(algorithmOf);
  const keysFor = keySet(options);

  return async (token, resource) => {
    const jwt = parseJwt(token);
    if (!jwt) return undefined;
    const { header, claims } = jwt;
    const { iss, aud, exp, nbf = 0, sub = claims.client_id, scope = claims.scp, cnf } = claims;
    const [now, leeway] = [seconds(), leewayMs / 1000];
    const isGood =
      algorithms.includes(header.alg as JwtAlgorithm) &&
      // Neither an extension that we do not know, nor a token that is bound to a key, may pass as a plain one.
      header.crit === undefined &&
      cnf === undefined &&
      iss === issuer &&
      [aud].flat().includes(options.audience ?? resource) &&
      typeof exp === 'number' &&
      now < exp + leeway &&
      typeof nbf === 'number' &&
      now >= nbf - leeway;
    if (!isGood || typeof sub !== 'string' || sub === '') return undefined;
    for (const key of await keysFor(header)) {
      if (await jwt.isSignedBy(key)) return { id: `${issuer}#${sub}`, scopes: stringsIn(scope), claims };
    }
    return undefined;
  };
}

/** The keys that fit a token's header. They are fetched again when old, or when a token names a new one. */
function keySet(options: JwtVerifierOptions): (header: JsonObject) => Promise<CryptoKey[]> {
  const { keysMaxAgeMs = 600_000, keysCooldownMs = 5000, fetch: send = (url, init) => fetch(url, init) } = options;
  const url = secureUrl(options.jwksUrl, 'The jwksUrl');
  let keys: { jwk: JsonObject; imported: Map<string, Promise<CryptoKey | undefined>> }[] = [];
  let [fetchedAt, triedAt] = [-Infinity, -Infinity];
  let fetching: Promise<void> | undefined;

  async function fetchKeys(): Promise<void> {
    triedAt = Date.now();
    const { response, json } = await requestJson(send, url);
    if (!response.ok || !Array.isArray(json?.keys)) return;
    keys = json.keys.filter(isObject).map((jwk) => ({ jwk, imported: new Map() }));
    fetchedAt = Date.now();
  }

  return async (header) => {
    const alg = String(header.alg);
    const fitting = () => keys.filter(({ jwk }) => header.kid === undefined || jwk.kid === header.kid);
    const isOld = () => Date.now() - fetchedAt > keysMaxAgeMs;
    if (isOld() || fitting().length === 0) {
      if (Date.now() - triedAt >= keysCooldownMs) fetching = fetchKeys().catch(() => {});
      await fetching;
    }
    // Not 401, which would send the user to log in again for a fault that is not theirs.
    if (isOld() && fetchedAt < triedAt)
      throw new HttpError(503, 'The keys of the issuer cannot be fetched', { 'retry-after': '5' });
    const importKey = (jwk: JsonObject) =>
      // Web Crypto refuses a key whose type, `use` or `alg` does not fit.
      crypto.subtle.importKey('jwk', jwk, algorithmOf(alg), false, ['verify']).catch(() => undefined);
    const imports = fitting().map(({ jwk, imported }) => {
      if (!imported.has(alg)) imported.set(alg, importKey(jwk));
      return imported.get(alg) as Promise<CryptoKey | undefined>;
    });
    return (await Promise.all(imports)).filter((key) => key !== undefined);
  };
}
