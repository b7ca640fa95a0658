// baremcp/node: stdio, subprocesses and streams, for both halves.
export { type ServeOptions, type Serving, serveStdio, serveStreams } from './serve.ts';
export { type SpawnOptions, spawnServer } from './spawn.ts';
export { memoryTransport, streamTransport } from './transports.ts';
