// A real authorization server on loopback (npm oidc-provider), a server of ours that it protects, and a stand-in for
// the user's browser. Keys and secrets are made anew each time.
import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer as createHttpServer } from 'node:http';
import { jwtVerifier, resourceServer } from '../../../dist/auth/index.js';
import { httpListener } from '../../../dist/node/http.js';
import { createServer, tool } from '../../../dist/server/index.js';
import Provider, { errors } from 'oidc-provider';

/**
 * Starts both servers. Every request to `url` needs the scope `notes:read`, and the tool `write` needs `notes:write`
 * too. The tool `who` answers with the user's name. `grants` gains the `grant_type` of each token that is issued, and
 * `revoked` the id of each login that is revoked. `robot` is a client for the client credentials grant.
 */
export async function startOidc({ accessTokenSeconds = 600, http: httpOptions } = {}) {
  const [authority, guarded] = [await listening(), await listening()];
  const [issuer, url] = [authority.origin, `${guarded.origin}/mcp`];
  const robot = { id: 'robot', secret: randomUUID() };
  const provider = new Provider(issuer, configuration(url, accessTokenSeconds, robot));
  const [grants, revoked] = [[], []];
  provider.on('grant.success', ({ oidc }) => grants.push(oidc.params.grant_type));
  provider.on('grant.revoked', (_, id) => revoked.push(id));
  provider.on('server_error', (_, error) => console.error(error));
  authority.http.on('request', provider.callback());

  const server = createServer({ name: 'protected', version: '1' }, [
    tool('who', {}, (_, { principal }) => principal.claims.sub),
    tool('write', {}, () => 'written'),
  ]);
  const auth = resourceServer({
    resource: url,
    issuers: [issuer],
    verify: jwtVerifier({ issuer, jwksUrl: `${issuer}/jwks`, leewayMs: 0 }),
    scopes: ['notes:read'],
    toolScopes: { who: [], write: ['notes:write'] },
  });
  const listener = httpListener(server, { path: '/mcp', graceMs: 20, auth, ...httpOptions });
  guarded.http.on('request', listener);

  async function close() {
    await listener.close();
    for (const { http } of [authority, guarded]) http.close().closeAllConnections();
  }
  return { url, issuer, robot, grants, revoked, close };
}

/**
 * Plays the user: opens an authorization URL, logs in, and consents or refuses. Resolves to the URL that the browser
 * is then sent to, without going there.
 */
export async function browse(authorizationUrl, { user = 'user-1', consents = true } = {}) {
  let at = new URL(authorizationUrl);
  const { origin } = at;
  const cookies = new Map();
  for (let body, steps = 0; steps < 20; steps++) {
    if (at.origin !== origin) return at.href;
    const headers = { cookie: [...cookies.values()].join('; ') };
    const response = await fetch(at, { method: body ? 'POST' : 'GET', headers, body, redirect: 'manual' });
    for (const cookie of response.headers.getSetCookie()) cookies.set(cookie.split('=')[0], cookie.split(';')[0]);
    const page = await response.text();
    const prompt = /name="prompt" value="(\w+)"/.exec(page)?.[1];
    body = undefined;
    if (response.headers.has('location')) at = new URL(response.headers.get('location'), at);
    else if (!prompt) throw new Error(`The authorization server answered ${response.status}: ${page}`);
    else if (prompt === 'consent' && !consents) at = new URL(`${at}/abort`);
    else body = new URLSearchParams({ prompt, login: user, password: 'any' });
  }
  throw new Error('The login did not end');
}

function configuration(resource, accessTokenSeconds, robot) {
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const day = 86_400;
  return {
    jwks: { keys: [privateKey.export({ format: 'jwk' })] },
    cookies: { keys: [randomUUID()] },
    clients: [
      {
        client_id: robot.id,
        client_secret: robot.secret,
        grant_types: ['client_credentials'],
        response_types: [],
        redirect_uris: [],
      },
    ],
    scopes: ['openid', 'offline_access', 'notes:read', 'notes:write'],
    // The official clients register for the first scope that they hear of, and could then never step up.
    extraClientMetadata: { properties: ['any_scope'], validator: (_, __, ___, metadata) => delete metadata.scope },
    findAccount: (_, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
    renderError(context, out) {
      context.body = out;
    },
    ttl: {
      AccessToken: accessTokenSeconds,
      ClientCredentials: accessTokenSeconds,
      Grant: day,
      Interaction: day,
      RefreshToken: day,
      Session: day,
    },
    features: {
      clientCredentials: { enabled: true },
      registration: { enabled: true },
      revocation: { enabled: true },
      resourceIndicators: {
        enabled: true,
        getResourceServerInfo(_, wanted) {
          if (wanted !== resource) throw new errors.InvalidTarget();
          return { scope: 'notes:read notes:write', audience: resource, accessTokenFormat: 'jwt' };
        },
      },
    },
  };
}

async function listening() {
  const http = createHttpServer();
  await once(http.listen(0, '127.0.0.1'), 'listening');
  return { http, origin: `http://127.0.0.1:${http.address().port}` };
}
