// Streamable HTTP with no handshake. Each request stands alone, and repeats its version, method and name in headers for
// the sake of gateways. The server refuses one whose headers disagree with its body. An error that is about the request
// as a whole shows in the HTTP status too.
// https://modelcontextprotocol.io/specification/2026-07-28/basic/transports/streamable-http#server-validation
import { INVALID_REQUEST, METHOD_NOT_FOUND, RpcError, toErrorObject } from '../../jsonrpc/errors.ts';
import { encode, type Message, type Request } from '../../jsonrpc/messages.ts';
import {
  HEADER_MISMATCH,
  MISSING_CAPABILITY,
  REVISION_NAMES,
  revisionNamed,
  UNSUPPORTED_VERSION,
} from '../../protocol/revisions.ts';
import type { Tool } from '../../protocol/types.ts';
import type { Connection } from '../../server/connection.ts';
import { checkComputedTool } from '../../server/dynamic-request.ts';
import { peerOf } from '../../server/lifecycle.ts';
import { definitionOf, type ToolFeature } from '../../server/prepared-tool.ts';
import { HttpError } from '../error.ts';
import { VERSION_HEADER } from '../mcp-headers.ts';
import { versionInBody } from './era.ts';
import { expectHeader, expectMirrored } from './header-validation.ts';
import { type ResponsePolicy, respond, type RequestContext } from './post.ts';
import { acceptsEvents, type HttpRequest } from './request.ts';

/** Validates a message's headers, and serves it on a connection that lasts for this one request. */
export function serveStateless(context: RequestContext, message: Message | Message[], connection: Connection): void {
  if (!Array.isArray(message) && message.kind !== 'invalid') {
    try {
      validateRequest(context.request, message, connection);
    } catch (error) {
      if (!(error instanceof RpcError)) throw error;
      const id = message.kind === 'request' ? message.id : undefined;
      return context.response.send(400, encode({ id, error: toErrorObject(error) }));
    }
  }
  respond(context, message, connection, STATELESS_POLICY);
}

const STATELESS_POLICY: ResponsePolicy = {
  statusOf(code = 0) {
    if (code === METHOD_NOT_FOUND) return 404;
    return [INVALID_REQUEST, HEADER_MISMATCH, MISSING_CAPABILITY, UNSUPPORTED_VERSION].includes(code) ? 400 : 200;
  },
};

/** The order matters: a header that disagrees with the body is reported before a version that we do not speak. */
function validateRequest(request: HttpRequest, message: Message, connection: Connection): void {
  const requested = request.header(VERSION_HEADER);
  const claimed = message.kind === 'request' ? versionInBody(message.params) : undefined;
  if (typeof claimed === 'string') expectHeader(VERSION_HEADER, requested === claimed);
  if (requested !== undefined && !revisionNamed(requested)) {
    throw new RpcError(UNSUPPORTED_VERSION, 'Unsupported protocol version', { supported: REVISION_NAMES, requested });
  }
  if (message.kind === 'response') throw new RpcError(INVALID_REQUEST, 'On this revision a client sends no responses');
  if (message.kind !== 'request') return;
  // Every method needs `_meta` here, even those that may come before a handshake.
  peerOf({ ...message, method: '' }, undefined, true);
  checkMirroredHeaders(request, message, connection);
  if (message.method === 'subscriptions/listen' && !acceptsEvents(request)) {
    throw new HttpError(406, 'To listen, accept text/event-stream');
  }
}

function checkMirroredHeaders(request: HttpRequest, { method, params }: Request, connection: Connection): void {
  const { server } = connection;
  expectHeader('mcp-method', request.header('mcp-method') === method);
  const tool = method === 'tools/call' ? server.features<ToolFeature>('tool').get(params.name as string) : undefined;
  const check = (definition?: Tool) => expectMirrored(request, method, params, definition);
  check(tool && definitionOf(tool));
  // Which arguments a computed tool mirrors is known only once it is found, and only for a caller who can see it.
  if (server.dynamic) checkComputedTool(connection, check);
}
