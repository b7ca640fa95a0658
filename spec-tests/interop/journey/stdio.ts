// Serves over stdio.
import { serveStdio } from 'baremcp/node';
import { server } from './tables.js';

serveStdio(server);
