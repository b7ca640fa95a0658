// Every probe, in the order in which they run on each revision. Later ones use what earlier ones found.
import type { Probe } from '../prober.ts';
import { completion, lists, logging, prompts, resources } from './features.ts';
import { probeHttp } from './http.ts';
import { hugeId, oddMessages } from './messages.ts';
import { cancellation, strays, subscriptions } from './streams.ts';
import { unknownTasks } from './tasks.ts';
import { allowedTools, unknownTool } from './tools.ts';

export const PROBES: readonly Probe[] = [
  lists,
  logging,
  resources,
  prompts,
  completion,
  unknownTool,
  unknownTasks,
  allowedTools,
  subscriptions,
  cancellation,
  strays,
  oddMessages,
  hugeId,
  probeHttp,
];
