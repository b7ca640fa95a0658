// Serves over HTTP, and prints the URL.
import { serveHttp } from 'baremcp/node/http';
import { server } from './tables.js';

console.log((await serveHttp(server)).url);
