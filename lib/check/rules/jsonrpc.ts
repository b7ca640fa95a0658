// JSON-RPC 2.0, and what MCP narrows in it: what a message is, its ids, and what must be answered.
import { METHOD_NOT_FOUND } from '../../jsonrpc/errors.ts';
import { ALL, type Rule } from '../rule.ts';

const JSON_RPC = 'https://www.jsonrpc.org/specification';

export const jsonrpcRules: Rule[] = [
  {
    id: 'jsonrpc/unknown-method',
    level: 'MUST',
    revisions: ALL,
    role: 'both',
    says: 'A request for a method that does not exist is answered with -32601.',
    spec: `${JSON_RPC}#error_object`,
    message: ({ request, error }) =>
      request?.event.madeUp === 'method'
        ? error?.code === METHOD_NOT_FOUND || `got ${error ? `the code ${error.code}` : 'a result'}`
        : undefined,
  },
];
