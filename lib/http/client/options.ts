// What a user can tell an HTTP transport, and the checks on it. No error quotes a URL or a header: either may hold a key.

/** How to reach a server over HTTP. */
export interface HttpTransportOptions {
  /** Sent with every request, such as `Authorization`. */
  headers?: Readonly<Record<string, string>> | Iterable<readonly [string, string]>;
  /** Stands in for the global `fetch`: for OAuth, a proxy or a test. */
  fetch?: (url: string, init: RequestInit) => Promise<Response>;
}

export function checkedUrl(given: string | URL): URL {
  if (!/^https?:\/\//i.test(String(given)) || !URL.canParse(String(given))) {
    throw new TypeError('The URL of a server must be whole, and start with http:// or https://');
  }
  const url = new URL(given);
  if (url.username || url.password) throw new TypeError('Put credentials in a header, not in the URL');
  return url;
}

/** By lower-case name. */
export function checkedHeaders(given: HttpTransportOptions['headers'] = {}): Record<string, string> {
  const headers: Record<string, string> = {};
  for (const [name, value] of Symbol.iterator in given ? given : Object.entries(given)) {
    if (!/^[\w!#$%&'*+.^`|~-]+$/.test(name))
      throw new TypeError('The name of a header has a character that HTTP forbids');
    if (typeof value !== 'string' || /[^\t -~\x80-\xff]/.test(value.trim())) {
      throw new TypeError(`The header ${name} must be one line of ASCII text`);
    }
    headers[name.toLowerCase()] = value.trim();
  }
  return headers;
}
