// The suite's scenarios for authorization. Each says only what credentials the client has: discovery, registration,
// refresh and step-up are the library's work.
import {
  AuthError,
  authorizationCode,
  clientCredentials,
  dpop,
  enterpriseManaged,
  jwtBearer,
  type OAuthOptions,
  oauthFetch,
} from 'baremcp/auth';
import { type Context, callEveryTool, type Scenario } from './scenarios.ts';

/** Plays a user who is logged in already, so that the first answer is the redirect. */
const grant = authorizationCode({
  redirectUri: 'http://127.0.0.1:3000/callback',
  async visit(url) {
    const location = (await fetch(url, { redirect: 'manual' })).headers.get('location');
    if (!location) throw new AuthError('The login page sent the user nowhere');
    return location;
  },
});

const using = (options: (context: Context) => OAuthOptions): Scenario => ({
  transport: (url, context) => ({ fetch: oauthFetch(url, options(context)) }),
  run: callEveryTool,
});

const clientIn = ({ client_id, client_secret }: Context) => ({
  id: String(client_id),
  secret: client_secret as string | undefined,
});

const user = using(() => ({ grant, clientMetadataUrl: 'https://conformance-test.local/client-metadata.json' }));
const userWithKey = using(() => ({ grant, dpop: dpop() }));

const plainLogins = `
  metadata-default metadata-var1 metadata-var2 metadata-var3 metadata-issuer-mismatch resource-mismatch basic-cimd
  scope-from-www-authenticate scope-from-scopes-supported scope-omitted-when-undefined scope-step-up scope-retry-limit
  token-endpoint-auth-basic token-endpoint-auth-post token-endpoint-auth-none authorization-server-migration
  offline-access-scope offline-access-not-supported
  iss-supported iss-not-advertised iss-supported-missing iss-wrong-issuer iss-unexpected iss-normalized
  2025-03-26-oauth-metadata-backcompat 2025-03-26-oauth-endpoint-fallback`.match(/\S+/g);

/** The scenarios of authorization and its extensions, by name. */
export const authScenarios: Record<string, Scenario> = {
  ...Object.fromEntries(plainLogins?.map((name) => [`auth/${name}`, user]) ?? []),
  'auth/dpop': userWithKey,
  'auth/dpop-nonce': userWithKey,
  'auth/pre-registration': using((context) => ({ grant, client: clientIn(context) })),
  'auth/client-credentials-basic': using((context) => ({ grant: clientCredentials(), client: clientIn(context) })),
  'auth/client-credentials-jwt': using((context) => ({
    grant: clientCredentials(),
    client: { ...clientIn(context), privateKey: { key: String(context.private_key_pem), algorithm: 'ES256' } },
  })),
  'auth/wif-jwt-bearer': using((context) => ({
    grant: jwtBearer(() => String(context.valid_jwt)),
    client: clientIn(context),
  })),
  'auth/enterprise-managed-authorization': using((context) => ({
    grant: enterpriseManaged({
      tokenEndpoint: String(context.idp_token_endpoint),
      client: { id: String(context.idp_client_id) },
      idToken: () => String(context.idp_id_token),
    }),
    client: clientIn(context),
  })),
};
