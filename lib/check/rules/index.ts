// The catalogue: every rule, a file for each part of the spec, and the MUSTs that cannot be seen on the wire.
import type { Rule, Unobservable } from '../rule.ts';
import { capabilityRules } from './capabilities.ts';
import { fieldRules, fieldUnobservable } from './fields.ts';
import { httpRules, httpUnobservable } from './http.ts';
import { httpMirrorRules } from './http-mirrors.ts';
import { httpSessionRules } from './http-sessions.ts';
import { httpStreamRules } from './http-streams.ts';
import { jsonrpcRules } from './jsonrpc.ts';
import { lifecycleRules, lifecycleUnobservable } from './lifecycle.ts';
import { stdioRules, stdioUnobservable } from './stdio.ts';
import { utilityRules, utilityUnobservable } from './utilities.ts';
import { shapesRules } from './shapes.ts';
import { questionsRules, questionsUnobservable } from './questions.ts';
import { elicitationRules, elicitationUnobservable } from './elicitation.ts';
import { samplingRules, samplingUnobservable } from './sampling.ts';
import { roundsRules, roundsUnobservable } from './rounds.ts';
import { subscriptionsRules, subscriptionsUnobservable } from './subscriptions.ts';
import { tasksRules, tasksUnobservable } from './tasks.ts';
import { authorizationUnobservable } from './authorization.ts';
import { toolRules, toolsUnobservable } from './tools.ts';
import { resourceRules, resourcesUnobservable } from './resources.ts';
import { promptRules, promptsUnobservable } from './prompts.ts';
import { paginationRules, paginationUnobservable } from './pagination.ts';
import { loggingRules, loggingUnobservable } from './logging.ts';

export const RULES: readonly Rule[] = [
  ...jsonrpcRules,
  ...stdioRules,
  ...lifecycleRules,
  ...capabilityRules,
  ...fieldRules,
  ...utilityRules,
  ...shapesRules,
  ...questionsRules,
  ...elicitationRules,
  ...samplingRules,
  ...roundsRules,
  ...subscriptionsRules,
  ...tasksRules,
  ...httpRules,
  ...httpSessionRules,
  ...httpStreamRules,
  ...httpMirrorRules,
  ...toolRules,
  ...resourceRules,
  ...promptRules,
  ...paginationRules,
  ...loggingRules,
  // One line for each file, in the order of the manual.
];

export const UNOBSERVABLE: readonly Unobservable[] = [
  ...stdioUnobservable,
  ...lifecycleUnobservable,
  ...fieldUnobservable,
  ...utilityUnobservable,
  ...questionsUnobservable,
  ...elicitationUnobservable,
  ...samplingUnobservable,
  ...roundsUnobservable,
  ...subscriptionsUnobservable,
  ...tasksUnobservable,
  ...authorizationUnobservable,
  ...httpUnobservable,
  ...toolsUnobservable,
  ...resourcesUnobservable,
  ...promptsUnobservable,
  ...paginationUnobservable,
  ...loggingUnobservable,
];
