// Keys and tokens for the tests of a resource server. They are signed by `node:crypto`, so that the library's own
// signing takes no part in checking its verifier.
import { constants, generateKeyPairSync, sign } from 'node:crypto';
import { jwtVerifier } from 'baremcp/auth';

export const ISSUER = 'https://issuer.example';
export const RESOURCE = 'https://notes.example/mcp';
export const encoded = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');

export function keyPair(kid, type = 'ec', options = { namedCurve: 'P-256' }) {
  const pair = generateKeyPairSync(type, options);
  return { ...pair, kid, jwk: { ...pair.publicKey.export({ format: 'jwk' }), kid } };
}

export const KEY = keyPair('first');

/** A good token, but for what is given. */
export function token(claims, header, { privateKey: key, kid } = KEY) {
  const head = { alg: 'ES256', typ: 'at+jwt', kid, ...header };
  const body = { iss: ISSUER, aud: RESOURCE, sub: 'one', scope: 'read', exp: Date.now() / 1000 + 3600, ...claims };
  const signed = `${encoded(head)}.${encoded(body)}`;
  const bits = Number(/^[RPE]S(\d+)$/.exec(head.alg)?.[1]);
  const pss = head.alg.startsWith('PS') && { padding: constants.RSA_PKCS1_PSS_PADDING, saltLength: bits / 8 };
  const signature = sign(bits ? `sha${bits}` : null, Buffer.from(signed), { key, dsaEncoding: 'ieee-p1363', ...pss });
  return `${signed}.${signature.toString('base64url')}`;
}

/** A verifier whose issuer publishes `keys`, or gives `answer()` if that is set, and counts its `fetches`. */
export function issuing(options, keys = [KEY.jwk]) {
  const issuer = { keys, fetches: 0 };
  const fetch = async (url) => {
    issuer.fetches++;
    if (url !== `${ISSUER}/keys`) return new Response(null, { status: 404 });
    return issuer.answer?.() ?? Response.json({ keys: issuer.keys });
  };
  const verify = jwtVerifier({ issuer: ISSUER, jwksUrl: `${ISSUER}/keys`, fetch, ...options });
  return Object.assign(issuer, { verify, takes: async (text) => (await verify(text, RESOURCE)) !== undefined });
}
