// Calls per second and server CPU per call, once warm.
import { connectHttp } from '../driver/http-client.js';
import { throughputMeasure } from '../driver/load.js';
import { connectStdio } from '../driver/stdio-client.js';

const stdio = {
  transport: 'stdio',
  connect: connectStdio,
  full: { rounds: 7, warmMs: 3000, sliceMs: 700 },
  quick: { rounds: 5, warmMs: 1500, sliceMs: 300 },
};

export const sequential = throughputMeasure({ ...stdio, window: 1 });

export const pipelined = throughputMeasure({
  ...stdio,
  window: 64,
  everyRevision: true,
  full: { rounds: 15, warmMs: 3000, sliceMs: 400 },
});

export const http = throughputMeasure({
  transport: 'http',
  connect: connectHttp,
  window: 16,
  everyRevision: true,
  full: { rounds: 7, warmMs: 6000, sliceMs: 1000 },
  quick: { rounds: 3, warmMs: 1800, sliceMs: 350 },
});
