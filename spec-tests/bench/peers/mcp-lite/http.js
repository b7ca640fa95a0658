// mcp-lite over HTTP, through the Fetch adapter for Node.
import { serve } from '@hono/node-server';
import { StreamableHttpTransport } from 'mcp-lite';
import { server } from './server.js';

const handle = new StreamableHttpTransport().bind(server);

export const listen = (port) => serve({ fetch: (request) => handle(request), port, hostname: '127.0.0.1' });
