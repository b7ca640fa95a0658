// What the client does in each scenario of the suite. A scenario says only which calls to make: headers, retries,
// defaults and rounds of questions are the library's work, and what the suite is there to judge.
import type { Client, ClientOptions } from 'baremcp/client';
import type { HttpTransportOptions } from 'baremcp/http';

/** The JSON that the suite hands to a scenario, such as the calls to make or the credentials to use. */
export type Context = Record<string, unknown>;

/** How the client behaves in one scenario. */
export interface Scenario {
  /** Laid over the options that every scenario has. */
  options?: Partial<ClientOptions>;
  /** How to reach the server, where a plain `fetch` will not do. */
  transport?: (url: string, context: Context) => HttpTransportOptions;
  run: (client: Client, context: Context) => Promise<unknown>;
}

/** The scenarios of the core protocol, by name. */
export const scenarios: Record<string, Scenario> = {
  initialize: { run: (client) => client.ping() },
  tools_call: { run: (client) => client.callTool('add_numbers', { a: 2, b: 3 }) },
  'request-metadata': { run: (client) => client.ping() },
  'elicitation-sep1034-client-defaults': { run: callEveryTool },
  'sep-2322-client-request-state': { run: callEveryTool },
  'sse-retry': { run: callEveryTool },
  'http-standard-headers': { run: useEverything },
  'http-custom-headers': { run: callAsTold },
  'http-invalid-tool-headers': { run: callEveryTool },
  'json-schema-ref-no-deref': { run: (client) => client.listTools() },
  'json-schema-2020-12-preservation': { run: echoSchema },
};

/** Calls each tool that the client accepts, with a word for each string that it requires. */
export async function callEveryTool(client: Client): Promise<void> {
  const calls = (await client.listTools()).map(({ name, inputSchema: { required } }) =>
    client.callTool(name, Object.fromEntries(Array.isArray(required) ? required.map((key) => [key, 'word']) : [])),
  );
  await Promise.all(calls);
}

async function useEverything(client: Client): Promise<void> {
  await callEveryTool(client);
  for (const { uri } of await client.listResources()) await client.readResource(uri);
  for (const { name } of await client.listPrompts()) await client.getPrompt(name);
}

async function callAsTold(client: Client, { toolCalls }: Context): Promise<void> {
  await client.listTools();
  for (const call of toolCalls as { name: string; arguments: Context }[])
    await client.callTool(call.name, call.arguments);
}

async function echoSchema(client: Client): Promise<void> {
  const listed = (await client.listTools()).find(({ name }) => name === 'json_schema_2020_12_tool');
  await client.callTool('json_schema_echo', { schema: listed?.inputSchema });
}
