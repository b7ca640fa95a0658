// The official conformance suite, on both halves and in both eras, with the scenarios that it does not score. Its own
// summary lets warnings by, and passes scenarios in which nothing happened. Neither counts as holding here.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { examineClient, examineServer, scenariosOf } from './support/official-suite.js';

/** The suite lists this scenario, but skips its only check whatever the server does. */
const SKIPPED_BY_THE_SUITE = 'tasks-status-notifications';

for (const revision of ['2025-11-25', '2026-07-28']) {
  test(`the server holds the suite's scenarios for ${revision}`, async (t) => {
    const checksOf = await examineServer(revision);
    await eachScenario(t, 'server', revision, (scenario) => assertHolds(checksOf(scenario)));
  });

  // One at a time: left to itself the suite starts every client at once, and on a small machine they time out.
  test(`the client holds the suite's scenarios for ${revision}`, (t) =>
    eachScenario(t, 'client', revision, (scenario) => assertClientHolds(revision, scenario)));
}

for (const scenario of ['auth/2025-03-26-oauth-metadata-backcompat', 'auth/2025-03-26-oauth-endpoint-fallback']) {
  test(`the client holds ${scenario}`, () => assertClientHolds('2025-03-26', scenario));
}

async function assertClientHolds(revision, scenario) {
  const { checks, failure } = await examineClient(revision, scenario);
  assertHolds(checks);
  // Such as a client that made the right requests and then crashed.
  assert.ifError(failure);
}

async function eachScenario(t, role, revision, examine) {
  const scenarios = scenariosOf(role, revision);
  assert.notDeepEqual(scenarios, []);
  for (const scenario of scenarios) {
    const skip = scenario === SKIPPED_BY_THE_SUITE && 'the suite itself skips it';
    await t.test(scenario, { skip }, () => examine(scenario));
  }
}

function assertHolds(checks) {
  const faults = checks
    .filter(({ status }) => status === 'FAILURE' || status === 'WARNING')
    .map(({ status, id, errorMessage, description }) => `${status} ${id}: ${errorMessage ?? description}`);
  assert.deepEqual(faults, []);
  // Any well-formed message passes the check of the wire schema, even a refusal.
  const passed = checks.filter(({ status, id }) => status === 'SUCCESS' && id !== 'wire-schema-valid');
  assert.ok(passed.length > 0, 'nothing was checked');
}
