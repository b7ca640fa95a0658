// The least work that yields right answers: no validation, no sessions, no error handling.
const serverInfo = { name: 'echo-floor', version: '1.0.0' };
const capabilities = { tools: {} };
const timers = new Map();

/** Calls `reply` with the JSON text of the response; notifications get none. */
export function handle({ id, method, params }, reply) {
  if (id === undefined) {
    if (method === 'notifications/cancelled') {
      clearTimeout(timers.get(params.requestId));
      timers.delete(params.requestId);
    }
    return;
  }
  if (method !== 'tools/call') {
    return reply(JSON.stringify({ jsonrpc: '2.0', id, result: opening(method, params) }));
  }
  const args = params.arguments;
  if (params.name === 'echo') return reply(textResponse(id, params, args.text));
  if (params.name === 'add') return reply(textResponse(id, params, String(args.a + args.b)));
  const wake = () => {
    timers.delete(id);
    reply(textResponse(id, params, 'done'));
  };
  timers.set(id, setTimeout(wake, args.ms));
}

function opening(method, params) {
  if (method === 'initialize') return { protocolVersion: params.protocolVersion, capabilities, serverInfo };
  if (method !== 'server/discover') return {};
  return { resultType: 'complete', supportedVersions: ['2026-07-28'], capabilities, ttlMs: 0, cacheScope: 'public' };
}

function textResponse(id, params, text) {
  const content = [{ type: 'text', text }];
  const result = params._meta ? { resultType: 'complete', content } : { content };
  return JSON.stringify({ jsonrpc: '2.0', id, result });
}
