// Finding the credentials in the way that a user named a peer, so that a check can keep them out of what it shows.
import { unescape } from 'node:querystring';
import { tokenKey, type OAuthTokens } from '../../auth/client/store.ts';
import { TokenFile } from '../auth/token-file.ts';
import { redactorFor } from '../host/spawn-redacted.ts';
import type { SpawnOptions } from '../spawn.ts';

/** Each value, and the parts of it that a server may repeat by themselves: a token, a cookie, a password of `Basic`. */
export const secretsInHeaders = (headers: Record<string, string>): string[] =>
  Object.values(headers).flatMap((value) => {
    const lastWords = value.split(/[,;]/).map((part) => part.trim().split(' ').at(-1) ?? '');
    const login = Buffer.from(/^Basic +(\S+)$/i.exec(value)?.[1] ?? '', 'base64').toString();
    const values = lastWords.map((word) => word.replace(/^[^=]+="?([^="][^"]*)"?$/, '$1'));
    return [value, ...lastWords, ...values, login, login.slice(login.indexOf(':') + 1)];
  });

/** The login, and each part of the path or the query that is named or shaped like a key; as written, and decoded. */
export function secretsInUrl({ username, password, pathname, search }: URL): string[] {
  const inQuery = Array.from(search.matchAll(/[?&](?:([^&=]*)=)?([^&]*)/g)).flatMap(([, name = '', value = '']) =>
    /key|token|secret|passw|auth|credential|sig/i.test(name) || looksLikeKey(value) ? value : [],
  );
  const written = [username, password, ...pathname.split('/').filter(looksLikeKey), ...inQuery];
  return written.flatMap((one) => [one, unescape(one), unescape(one.replaceAll('+', ' '))]);
}

/** An ordinary word is spared, since it may also be the name of a tool that a report must tell. */
const looksLikeKey = (word: string): boolean => word.length >= (/\d/.test(word) ? 8 : 16);

/** The arguments that look like credentials. Not the environment, which may be the user's whole one. */
export const secretsInCommand = ({ command, args }: Pick<SpawnOptions, 'command' | 'args'>): string[] =>
  redactorFor({ command, args }, new Map()).spellings();

/** What `baremcp login` has saved for a server. If the file cannot be read, nothing of it is sent either. */
export async function savedSecrets(url: string): Promise<string[]> {
  const tokens = await new TokenFile().get<OAuthTokens>('tokens', tokenKey(new URL(url))).catch(() => undefined);
  return [tokens?.accessToken, tokens?.refreshToken].filter((one) => typeof one === 'string');
}
