// The catalogue: every rule, a file for each part of the spec.
// What several files need to know of a conversation is in views/.
import type { Rule } from '../rule.ts';
import { appRules } from './apps.ts';
import { capabilityRules } from './capabilities.ts';
import { clientAnswerRules } from './client-answers.ts';
import { clientRecoveryRules } from './client-recovery.ts';
import { clientScenarioRules } from './client-scenarios.ts';
import { elicitationRules } from './elicitation.ts';
import { fieldRules } from './fields.ts';
import { httpIntegerRules } from './http-integers.ts';
import { httpListeningRules } from './http-listening.ts';
import { httpMirrorRules } from './http-mirrors.ts';
import { httpProgressRules } from './http-progress.ts';
import { httpResumingRules } from './http-resuming.ts';
import { httpSessionRules } from './http-sessions.ts';
import { httpStreamRules } from './http-streams.ts';
import { httpVersionHeaderRules } from './http-version-header.ts';
import { httpRules } from './http.ts';
import { jsonrpcRefusalRules } from './jsonrpc-refusals.ts';
import { jsonrpcRules } from './jsonrpc.ts';
import { lifecycleRules } from './lifecycle.ts';
import { listChangeRules } from './list-changes.ts';
import { loggingRules } from './logging.ts';
import { metaRules } from './meta.ts';
import { oauthTokenRules } from './oauth-tokens.ts';
import { oauthRules } from './oauth.ts';
import { paginationRules } from './pagination.ts';
import { patternRules } from './patterns.ts';
import { portabilityRules } from './portability.ts';
import { promptRules } from './prompts.ts';
import { questionRules } from './questions.ts';
import { resourceRules } from './resources.ts';
import { roundRules } from './rounds.ts';
import { samplingRules } from './sampling.ts';
import { shapeRules } from './shapes.ts';
import { skillRules } from './skills.ts';
import { stdioRules } from './stdio.ts';
import { subscriptionRules } from './subscriptions.ts';
import { taskReportRules } from './task-reports.ts';
import { taskRules } from './tasks.ts';
import { toolSchemaRules } from './tool-schemas.ts';
import { toolRules } from './tools.ts';
import { utilityRules } from './utilities.ts';

/** In the order of the manual. */
export const RULES: readonly Rule[] = [
  ...jsonrpcRules,
  ...jsonrpcRefusalRules,
  ...stdioRules,
  ...lifecycleRules,
  ...capabilityRules,
  ...fieldRules,
  ...metaRules,
  ...utilityRules,
  ...shapeRules,
  ...questionRules,
  ...elicitationRules,
  ...samplingRules,
  ...roundRules,
  ...subscriptionRules,
  ...taskRules,
  ...taskReportRules,
  ...httpRules,
  ...httpSessionRules,
  ...httpStreamRules,
  ...httpListeningRules,
  ...httpResumingRules,
  ...httpProgressRules,
  ...httpMirrorRules,
  ...httpVersionHeaderRules,
  ...httpIntegerRules,
  ...oauthRules,
  ...oauthTokenRules,
  ...toolRules,
  ...toolSchemaRules,
  ...patternRules,
  ...portabilityRules,
  ...resourceRules,
  ...skillRules,
  ...promptRules,
  ...appRules,
  ...paginationRules,
  ...listChangeRules,
  ...loggingRules,
  ...clientAnswerRules,
  ...clientScenarioRules,
  ...clientRecoveryRules,
];
