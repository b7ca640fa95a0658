// Version 2 of the official SDK over stdio, in both eras.
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { createServer } from './server.js';

serveStdio(createServer);
