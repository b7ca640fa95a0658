// baremcp/http/sse: the HTTP+SSE transport of 2024-11-05, which the spec has deprecated, for both halves.
export { sseTransport } from './client/sse.ts';
export { legacySse } from './server/sse.ts';
