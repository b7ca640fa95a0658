// The server that the official conformance suite examines. Each file beside it offers what one group of scenarios
// calls for, under the names that the suite expects.
// Usage: node server.js [--http PORT]
import { parseArgs } from 'node:util';
import { serveStdio } from 'baremcp/node';
import { serveHttp } from 'baremcp/node/http';
import { createServer, logging } from 'baremcp/server';
import { changeTriggers } from './changes.ts';
import { prompts, resources } from './documents.ts';
import { forms } from './forms.ts';
import { questions } from './questions.ts';
import { taskTools } from './tasks.ts';
import { tools } from './tools.ts';

const { values } = parseArgs({ options: { http: { type: 'string' } } });

const server = createServer({ name: 'baremcp-conformance', version: '1.0.0' }, [
  logging(),
  ...tools,
  ...resources,
  ...prompts,
  ...forms,
  ...questions,
  ...taskTools,
]);
server.add(...changeTriggers(server));

if (values.http === undefined) serveStdio(server);
else console.error(`Listening at ${(await serveHttp(server, { port: Number(values.http) })).url}`);
