// tmcp over HTTP, through the Fetch adapter for Node.
import { serve } from '@hono/node-server';
import { HttpTransport } from '@tmcp/transport-http';
import { server } from './server.js';

const transport = new HttpTransport(server, { path: '/mcp' });
const fetch = async (request) => (await transport.respond(request)) ?? new Response(null, { status: 404 });

export const listen = (port) => serve({ fetch, port, hostname: '127.0.0.1' });
