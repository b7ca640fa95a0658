// Tools that show the user a form and report the answer: plain fields, defaults, and each way to offer a choice.
import { type Feature, interactive, tool } from 'baremcp/server';

const account = {
  type: 'object',
  properties: {
    username: { type: 'string', description: "User's response" },
    email: { type: 'string', description: "User's email address" },
  },
  required: ['username', 'email'],
} as const;

const options = ['option1', 'option2', 'option3'];
const titled = (noun: string) =>
  ['First', 'Second', 'Third'].map((nth, index) => ({ const: `value${index + 1}`, title: `${nth} ${noun}` }));

/** The tools for the scenarios on elicitation. */
export const forms: Feature[] = [
  tool(
    'test_elicitation',
    {
      description: 'Ask the user for a name and an address.',
      input: { type: 'object', properties: { message: { type: 'string' } }, required: ['message'] },
    },
    interactive(
      async ({ message }, call) => `User response: ${JSON.stringify(await call.elicit('account', message, account))}`,
    ),
  ),
  formTool('test_elicitation_sep1034_defaults', 'Show a form in which each field has a default.', {
    name: { type: 'string', default: 'John Doe' },
    age: { type: 'integer', default: 30 },
    score: { type: 'number', default: 95.5 },
    status: { type: 'string', enum: ['active', 'inactive', 'pending'], default: 'active' },
    verified: { type: 'boolean', default: true },
  }),
  formTool('test_elicitation_sep1330_enums', 'Show a form with each kind of choice.', {
    untitledSingle: { type: 'string', enum: options },
    titledSingle: { type: 'string', oneOf: titled('Option') },
    legacyEnum: {
      type: 'string',
      enum: ['opt1', 'opt2', 'opt3'],
      enumNames: ['Option One', 'Option Two', 'Option Three'],
    },
    untitledMulti: { type: 'array', items: { type: 'string', enum: options } },
    titledMulti: { type: 'array', items: { anyOf: titled('Choice') } },
  }),
];

function formTool(name: string, description: string, properties: Record<string, object>): Feature {
  return tool(
    name,
    { description },
    interactive(async (_, call) => {
      const { action, content = {} } = await call.elicit('form', 'Please fill this in.', {
        type: 'object',
        properties,
      });
      return `Elicitation completed: action=${action}, content=${JSON.stringify(content)}`;
    }),
  );
}
