// Tools that ask nothing of the client: each kind of content, what can be sent during a call, and the schemas that
// must reach a client unchanged.
import { setTimeout as sleep } from 'node:timers/promises';
import { type Call, type Content, type Feature, tool } from 'baremcp/server';
import { audio, image } from './media.ts';

/** The tools for the scenarios on content, logging, progress, polling, headers and JSON Schema. */
export const tools: Feature[] = [
  tool('test_simple_text', { description: 'Answer with text.' }, () => 'This is a simple text response for testing.'),
  tool('test_image_content', { description: 'Answer with a picture.' }, () => image),
  tool('test_audio_content', { description: 'Answer with a sound.' }, () => audio),
  tool('test_embedded_resource', { description: 'Answer with a resource.' }, () =>
    embedded('test://embedded-resource', 'text/plain', 'This is an embedded resource content.'),
  ),
  tool('test_multiple_content_types', { description: 'Answer with text, a picture and a resource.' }, () => [
    'Multiple content types test:',
    image,
    embedded('test://mixed-content-resource', 'application/json', JSON.stringify({ test: 'data', value: 123 })),
  ]),
  tool('test_error_handling', { description: 'Fail.' }, () => {
    throw new Error('This tool intentionally returns an error for testing');
  }),

  tool('test_tool_with_logging', { description: 'Log three messages.' }, logThrice),
  tool('test_logging_tool', { description: 'Log three messages, if the request names a level.' }, logThrice),
  tool('test_tool_with_progress', { description: 'Report progress three times.' }, (_, call) =>
    inSteps([0, 50, 100], (done) => call.progress(done, 100)),
  ),
  tool('test_reconnection', { description: 'Let go of the connection, and answer on the next.' }, async (_, call) => {
    call.disconnect(100);
    await sleep(100);
    return 'Answered after the connection was let go.';
  }),

  tool(
    'test_custom_header',
    {
      description: 'Answer with the region, which also travels in a header.',
      input: {
        type: 'object',
        properties: { region: { type: 'string', 'x-mcp-header': 'Region' } },
        required: ['region'],
      },
    },
    ({ region }) => region,
  ),
  tool(
    'json_schema_2020_12_tool',
    {
      description: 'Tool with JSON Schema 2020-12 features',
      input: {
        $schema: 'https://json-schema.org/draft/2020-12/schema',
        type: 'object',
        $defs: {
          address: {
            $anchor: 'addressDef',
            type: 'object',
            properties: { street: { type: 'string' }, city: { type: 'string' } },
          },
        },
        properties: {
          name: { type: 'string' },
          address: { $ref: '#/$defs/address' },
          contactMethod: { type: 'string', enum: ['phone', 'email'] },
          phone: { type: 'string' },
          email: { type: 'string' },
        },
        allOf: [{ anyOf: [{ required: ['phone'] }, { required: ['email'] }] }],
        if: { properties: { contactMethod: { const: 'phone' } }, required: ['contactMethod'] },
        // oxlint-disable-next-line unicorn/no-thenable -- a keyword of JSON Schema, and no function
        then: { required: ['phone'] },
        else: { required: ['email'] },
        additionalProperties: false,
      },
    },
    (contact) => JSON.stringify(contact),
  ),
];

function embedded(uri: string, mimeType: string, text: string): Content {
  return { type: 'resource', resource: { uri, mimeType, text } };
}

function logThrice(_: unknown, call: Call): Promise<string> {
  const messages = ['Tool execution started', 'Tool processing data', 'Tool execution completed'];
  return inSteps(messages, (message) => call.log('info', message));
}

/** The pauses make the reports arrive one by one, ahead of the answer. */
async function inSteps<Step>(steps: Step[], report: (step: Step) => void): Promise<string> {
  for (const step of steps) {
    report(step);
    await sleep(50);
  }
  return `Done in ${steps.length} steps.`;
}
