// The client that the official conformance suite examines. The suite starts a server, and names the scenario, the
// revision and any further context in the environment.
// Usage: MCP_CONFORMANCE_SCENARIO=NAME node client.js URL
import { connect, type ElicitRequest, type ElicitResult, type RevisionName } from 'baremcp/client';
import { httpTransport } from 'baremcp/http';
import { authScenarios } from './auth.ts';
import { type Context, scenarios } from './scenarios.ts';

const known = new Map(Object.entries({ ...scenarios, ...authScenarios }));

const { env, argv } = process;
const [, , url] = argv;
const scenario = known.get(env.MCP_CONFORMANCE_SCENARIO ?? '');
if (!url || !scenario) {
  console.error(`Give a URL, and set MCP_CONFORMANCE_SCENARIO to one of: ${[...known.keys()].join(', ')}`);
  process.exit(2);
}

const context: Context = JSON.parse(env.MCP_CONFORMANCE_CONTEXT ?? '{}');
const client = await connect(httpTransport(url, scenario.transport?.(url, context)), {
  name: 'baremcp-conformance',
  version: '1.0.0',
  revision: env.MCP_CONFORMANCE_PROTOCOL_VERSION as RevisionName | undefined,
  elicit: agree,
  sample: () => ({ role: 'assistant', content: { type: 'text', text: 'Hello.' }, model: 'scripted' }),
  roots: () => [],
  onError: (error) => console.error(error.message),
  ...scenario.options,
});
try {
  await scenario.run(client, context);
} finally {
  await client.close();
}

/** Plays a user who ticks each box that has no default, and leaves every other field alone. */
function agree(request: ElicitRequest): ElicitResult {
  if (request.mode === 'url') return { action: 'decline' };
  const fields = Object.entries(request.requestedSchema.properties);
  const boxes = fields.filter(([, field]) => field.type === 'boolean' && field.default === undefined);
  return { action: 'accept', content: Object.fromEntries(boxes.map(([name]) => [name, true])) };
}
