// A counter behind the `around` hook: each request is logged, tools need a scope, and each caller has a rate limit.
// Usage: node guarded.js [SCOPE…], where the scopes are `read` and `write`. Default: read.
import { serveStdio } from 'baremcp/node';
import { type Call, createServer, type Principal, RpcError, tool } from 'baremcp/server';

// Codes of one's own lie outside the range that JSON-RPC reserves.
const FORBIDDEN = 403;
const TOO_MANY_CALLS = 429;

const CALLS_PER_WINDOW = 5;
const WINDOW_MS = 60_000;

/** A tool that is missing here is refused to everyone. */
const SCOPE_FOR = new Map<unknown, string>([
  ['count', 'read'],
  ['increment', 'write'],
]);

/** Stdio has no credentials, so whoever starts the process grants the scopes. `clientInfo` proves nothing. */
const local: Principal = { id: 'local', scopes: process.argv.length > 2 ? process.argv.slice(2) : ['read'] };

let count = 0;
let period = { ends: 0, calls: new Map<string, number>() };

const server = createServer(
  {
    name: 'guarded',
    version: '1.0.0',
    async around(call, next) {
      const caller = call.principal ?? local;
      const start = Date.now();
      let outcome = 'ok';
      try {
        if (call.method === 'tools/call') {
          limitRate(caller);
          checkAccess(caller, call);
        }
        const result = await next();
        if (result.isError) outcome = 'failed';
        return result;
      } catch (error) {
        outcome = error instanceof RpcError ? `refused ${error.code}` : 'failed';
        throw error;
      } finally {
        // As JSON, a caller's text cannot pass for another line of the log.
        const { method, params, meta } = call;
        const ms = Date.now() - start;
        console.error(
          JSON.stringify({ caller: caller.id, method, name: params.name, trace: meta.traceparent, outcome, ms }),
        );
      }
    },
  },
  [
    tool('count', { description: 'Read the counter.', annotations: { readOnlyHint: true } }, () => String(count)),
    tool('increment', { description: 'Add one to the counter.' }, () => String(++count)),
  ],
);

serveStdio(server);

function checkAccess({ scopes = [] }: Principal, { params }: Call): void {
  const scope = SCOPE_FOR.get(params.name);
  if (!scope) throw new RpcError(FORBIDDEN, 'No scope allows this tool');
  if (!scopes.includes(scope)) throw new RpcError(FORBIDDEN, `This tool needs the scope "${scope}"`);
}

/** All counts start again together, so callers that have left take up no memory. */
function limitRate({ id }: Principal): void {
  const now = Date.now();
  if (now >= period.ends) period = { ends: now + WINDOW_MS, calls: new Map() };
  const calls = (period.calls.get(id) ?? 0) + 1;
  period.calls.set(id, calls);
  if (calls <= CALLS_PER_WINDOW) return;
  const retryAfterMs = period.ends - now;
  throw new RpcError(TOO_MANY_CALLS, `More than ${CALLS_PER_WINDOW} calls; try again in ${retryAfterMs} ms`, {
    retryAfterMs,
  });
}
