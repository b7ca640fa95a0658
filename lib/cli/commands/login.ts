// `baremcp login` and `logout`: the only commands that send the user to a browser, or take tokens away.
import { isPrintable } from '../../auth/client/exceptions.ts';
import { oauthFetch } from '../../auth/client/fetch.ts';
import { type OAuthTokens, tokenKey } from '../../auth/client/store.ts';
import { stringsIn } from '../../auth/web.ts';
import { isLoopback } from '../../http/loopback.ts';
import { isRedirectHost, isRedirectPath, loopbackLogin } from '../../node/auth/loopback.ts';
import { type Login, TokenFile } from '../../node/auth/token-file.ts';
import { openBrowser } from '../browser.ts';
import { type Command, type Invocation, UsageError } from '../command.ts';
import { err, oneLine, out, printJson, warn } from '../terminal.ts';
import { urlTransport } from '../url-transport.ts';

export const loginCommand: Command = {
  name: 'login',
  usage: 'URL',
  about: 'log in to a server, and save its tokens for the other commands',
  operands: [1, 1],
  takesTarget: false,
  flags: {
    scope: { value: 'SCOPE', multiple: true, about: 'ask for this scope too; may be repeated' },
    'client-id': { value: 'ID', about: 'be this client; its secret goes in BAREMCP_CLIENT_SECRET' },
    'client-metadata-url': { value: 'URL', about: 'be the client that this document describes' },
    port: { value: 'PORT', about: 'take the redirect at http://127.0.0.1:PORT/callback' },
    'redirect-host': { value: 'HOST', about: 'take the redirect at localhost or [::1] instead' },
    'redirect-path': { value: 'PATH', about: 'take the redirect at this path instead of /callback' },
    'assume-pkce': { about: 'trust an issuer to do PKCE though it does not say so' },
    'expected-issuer': { value: 'URL', about: "expect this issuer in the issuer's metadata" },
    resource: { value: 'URI', about: "ask for tokens for this resource instead of the server's" },
    'no-resource': { about: 'name no resource to the issuer' },
    'no-browser': { about: 'only print the address to visit' },
  },

  async run(invocation) {
    const { flags, json, signal, timeoutMs } = invocation;
    const server = serverIn(invocation);
    const [store, key] = [new TokenFile(), tokenKey(server)];
    const given = loginIn(invocation);
    const earlier = await store.get<Login>('logins', key);
    // What was said for one client, such as its port, does not hold for another.
    const isOtherClient =
      (given.client && given.client.id !== earlier?.client?.id) ||
      (given.clientMetadataUrl && given.clientMetadataUrl !== earlier?.clientMetadataUrl);
    const chosen = isOtherClient ? given : { ...earlier, ...given };
    const asked = [...((flags.scope ?? []) as string[]).flatMap(stringsIn), ...(chosen.scopes ?? [])];
    await loopbackLogin(server, {
      ...chosen,
      store,
      scopes: flags.scope || chosen.scopes ? asked : undefined,
      signal,
      timeoutMs,
      onError,
      open(url) {
        err.line(`To log in to ${server.origin}, visit:\n\n  ${oneLine(url)}\n`);
        if (!flags['no-browser'] && process.stdin.isTTY && process.stderr.isTTY) openBrowser(url);
      },
    });
    const { issuer, scopes = [] } = (await store.get<OAuthTokens>('tokens', key)) ?? {};
    // With its issuer, so that its secret never goes to another.
    const client = chosen.client && { ...chosen.client, issuer };
    // A client that registers itself can take any port.
    const kept = withoutUndefined({
      ...chosen,
      client,
      port: client || chosen.clientMetadataUrl ? chosen.port : undefined,
    });
    // The tokens keep their scopes, but not that the user asked for this one, which decides on the consent page.
    if (asked.includes('offline_access')) kept.scopes = ['offline_access'];
    await store.set('logins', key, Object.keys(kept).length > 0 ? kept : undefined);
    if (json) printJson({ issuer, scopes, file: store.path });
    else
      out.line(oneLine(`Logged in to ${server.origin} (${scopes.join(' ') || 'no scopes'}); saved in ${store.path}`));
    return true;
  },
};

export const logoutCommand: Command = {
  name: 'logout',
  usage: 'URL',
  about: "forget a server's tokens, and ask their issuer to revoke them",
  operands: [1, 1],
  takesTarget: false,

  async run(invocation) {
    const server = serverIn(invocation);
    const store = new TokenFile();
    const { client } = (await store.get<Login>('logins', tokenKey(server))) ?? {};
    await store.set('logins', tokenKey(server), undefined);
    const loggedOut = await oauthFetch(server, { store, client, onError }).logout();
    if (invocation.json) printJson({ loggedOut });
    else out.line(loggedOut ? `Logged out of ${server.origin}` : `No login is saved for that URL of ${server.origin}`);
    return true;
  },
};

const onError = (error: Error): void => warn(error.message);

function serverIn({ operands: [url = ''] }: Invocation): URL {
  // For its refusal of a bad URL.
  urlTransport(url, []);
  const server = new URL(url.trim());
  if (server.protocol === 'https:' || isLoopback(server)) return server;
  throw new UsageError('a server that takes tokens must use HTTPS, except on loopback');
}

function loginIn({ flags }: Invocation): Login {
  const { 'client-id': id, 'client-metadata-url': document, port } = flags as Record<string, string | undefined>;
  if (id === '') throw new UsageError('--client-id is empty');
  if (id && document) throw new UsageError('choose one of --client-id and --client-metadata-url');
  if (document !== undefined && !(URL.canParse(document) && /^https:\/\/[^/]+\/./i.test(document))) {
    throw new UsageError('--client-metadata-url takes an https:// URL with a path');
  }
  if (port !== undefined && !(/^\d+$/.test(port) && Number(port) <= 65_535)) {
    throw new UsageError('--port takes a number from 0 to 65535');
  }
  const client = id ? { id, secret: process.env.BAREMCP_CLIENT_SECRET?.trim() || undefined } : undefined;
  const number = port === undefined ? undefined : Number(port);
  return withoutUndefined({ client, clientMetadataUrl: document, port: number, ...exceptionsIn(flags) });
}

/** The flags for an identity provider that departs from the spec. */
function exceptionsIn(flags: Invocation['flags']): Login {
  const { 'redirect-host': redirectHost, 'redirect-path': redirectPath, 'expected-issuer': expectedIssuer } = flags;
  const { resource, 'no-resource': noResource, 'assume-pkce': assumePkce } = flags;
  if (redirectHost !== undefined && !isRedirectHost(redirectHost)) {
    throw new UsageError('--redirect-host takes 127.0.0.1, localhost or [::1]');
  }
  if (redirectPath !== undefined && !isRedirectPath(redirectPath)) {
    throw new UsageError('--redirect-path takes a plain path, such as /callback');
  }
  if (expectedIssuer !== undefined && !(isPrintable(expectedIssuer) && URL.canParse(expectedIssuer))) {
    throw new UsageError('--expected-issuer takes a URL');
  }
  if (resource !== undefined && noResource) throw new UsageError('choose one of --resource and --no-resource');
  if (resource !== undefined && !isPrintable(resource)) {
    throw new UsageError('--resource takes an identifier, such as api://my-server');
  }
  return { redirectHost, redirectPath, expectedIssuer, assumePkce, resource: noResource ? false : resource } as Login;
}

const withoutUndefined = (login: Login): Login =>
  Object.fromEntries(Object.entries(login).filter(([, value]) => value !== undefined));
