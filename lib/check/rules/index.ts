// The catalogue: every rule, a file for each part of the spec, and the MUSTs that cannot be seen on the wire.
import type { Rule, Unobservable } from '../rule.ts';
import { jsonrpcRules } from './jsonrpc.ts';
import { shapesRules } from './shapes.ts';

export const RULES: readonly Rule[] = [
  ...jsonrpcRules,
  ...shapesRules,
  // One line for each file, in the order of the manual.
];

export const UNOBSERVABLE: readonly Unobservable[] = [];
