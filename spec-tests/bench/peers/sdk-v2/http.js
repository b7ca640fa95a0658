// The documented default: one handler for every revision, a fresh server for each request.
import http from 'node:http';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler } from '@modelcontextprotocol/server';
import { createServer } from './server.js';

const serve = toNodeHandler(createMcpHandler(createServer));

export const listen = (port) => http.createServer(serve).listen(port, '127.0.0.1');
