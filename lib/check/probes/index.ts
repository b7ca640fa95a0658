// Every probe, in the order in which they run on each revision. Later ones use what earlier ones found.
import type { Probe } from '../prober.ts';

export const PROBES: readonly Probe[] = [
  // One line for each file.
];
