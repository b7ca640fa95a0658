// Our desk server for Deno and Bun. It prints its URL.
import { fetchHandler } from '../../../dist/http/index.js';
import { legacySse } from '../../../dist/http/sse.js';
import { desk } from './desk.js';

const fetch = fetchHandler(desk({ onError: console.error }), { sse: legacySse });
const address = { hostname: '127.0.0.1', port: 0 };
const { Bun, Deno } = globalThis;
const { port } = Bun ? Bun.serve({ ...address, fetch }) : Deno.serve({ ...address, onListen() {} }, fetch).addr;
console.log(`http://127.0.0.1:${port}/mcp`);
