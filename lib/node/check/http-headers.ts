// The headers that a good client would send with a message, and what it must remember to know them.
// https://modelcontextprotocol.io/specification/2026-07-28/basic/transports/streamable-http#request-metadata
import { dig, member } from '../../check/values.ts';
import { mirrored, SESSION_HEADER, toHeader, VERSION_HEADER } from '../../http/mcp-headers.ts';
import { isObject } from '../../jsonrpc/messages.ts';
import { META_VERSION } from '../../protocol/revisions.ts';
import type { Tool } from '../../protocol/types.ts';
import { type Fields, STREAM } from './http-raw.ts';

export class ClientHeaders {
  session?: string;
  /** The revision of the handshake. */
  agreed?: string;
  /** The revision that a request last named in its `_meta`. */
  claimed?: string;
  readonly #tools: Pick<ReadonlyMap<unknown, Tool>, 'get'>;

  constructor(tools: Pick<ReadonlyMap<unknown, Tool>, 'get'>) {
    this.#tools = tools;
  }

  of(httpMethod: string, sent: unknown): Fields {
    const [method, params] = [member(sent, 'method'), member(sent, 'params')];
    const claim = dig(params, '_meta', META_VERSION);
    const headers: Fields =
      httpMethod === 'POST'
        ? { accept: `application/json, ${STREAM}`, 'content-type': 'application/json' }
        : { accept: STREAM };
    if (typeof claim === 'string') this.claimed = toHeader(claim);
    else if (method === 'initialize') return headers;
    else if (this.agreed || this.session || !this.claimed) {
      return { ...headers, [SESSION_HEADER]: this.session, [VERSION_HEADER]: this.agreed };
    }
    headers[VERSION_HEADER] = this.claimed;
    if (typeof method !== 'string') return headers;
    const given = isObject(params) ? params : {};
    const tool = method === 'tools/call' ? this.#tools.get(given.name) : undefined;
    for (const [name, value] of [['mcp-method', method] as const, ...mirrorsOf(method, given, tool)]) {
      if (value !== undefined) headers[name] = toHeader(String(value));
    }
    return headers;
  }
}

/** A tool whose marks are not allowed is mirrored as if it had none. */
function mirrorsOf(...[method, params, tool]: Parameters<typeof mirrored>): ReturnType<typeof mirrored> {
  try {
    return mirrored(method, params, tool);
  } catch {
    return mirrored(method, params);
  }
}
