// The floor over HTTP: one body in, one body out.
import http from 'node:http';
import { handle } from './server.js';

function serve(request, response) {
  if (request.method !== 'POST') return response.writeHead(405).end();
  const chunks = [];
  request.on('data', (chunk) => chunks.push(chunk));
  request.on('end', () => {
    const message = JSON.parse(Buffer.concat(chunks).toString());
    handle(message, (json) => {
      response.writeHead(200, { 'content-type': 'application/json', 'content-length': Buffer.byteLength(json) });
      response.end(json);
    });
    if (message.id === undefined) response.writeHead(202).end();
  });
}

export const listen = (port) => http.createServer(serve).listen(port, '127.0.0.1');
