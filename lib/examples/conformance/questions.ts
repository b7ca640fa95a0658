// Handlers that ask the user, the model and the roots: alone, together and in turn. None of them knows whether its
// questions travel as requests or as `input_required`, nor sees the sealed `requestState`.
import { type Feature, type InteractiveCall, interactive, prompt, tool } from 'baremcp/server';

/** The features for the scenarios on sampling and on `input_required`. */
export const questions: Feature[] = [
  tool(
    'test_sampling',
    {
      description: 'Put a prompt to the model.',
      input: { type: 'object', properties: { prompt: { type: 'string' } }, required: ['prompt'] },
    },
    interactive(async (args, call) => `LLM response: ${await askModel(call, 'reply', args.prompt)}`),
  ),
  asking('test_missing_capability', 'Need a model, which the client may not have.', askGreeting),
  asking('test_streaming_elicitation', 'Report progress, then ask for a name.', (call) => {
    call.progress(0, 1);
    return greetUser(call);
  }),

  asking('test_input_required_result_elicitation', 'Ask for a name.', greetUser),
  asking('test_input_required_result_sampling', 'Ask the model.', (call) =>
    askModel(call, 'capital_question', 'What is the capital of France?'),
  ),
  asking('test_input_required_result_list_roots', 'Ask for the roots.', askRoots),
  asking('test_input_required_result_request_state', 'Keep a value across a round.', confirmWithState),
  asking('test_input_required_result_tampered_state', 'Keep a value that must not be changed.', confirmWithState),
  asking('test_input_required_result_multiple_inputs', 'Ask three things in one round.', (call) =>
    Promise.all([greetUser(call), askGreeting(call), askRoots(call)]),
  ),
  asking('test_input_required_result_multi_round', 'Ask two things, one after the other.', async (call) => {
    const name = await askUser(call, 'step1', 'Step 1: What is your name?', 'name');
    const color = await askUser(call, 'step2', 'Step 2: What is your favorite color?', 'color');
    return `${name} likes ${color}.`;
  }),
  asking('test_input_required_result_capabilities', 'Ask only what the client can answer.', (call) => {
    const { elicitation, sampling, roots } = call.clientCapabilities;
    return Promise.all([
      elicitation ? greetUser(call) : 'No user to ask.',
      sampling ? askGreeting(call) : 'No model to ask.',
      roots ? askRoots(call) : 'No roots to ask for.',
    ]);
  }),
  prompt(
    'test_input_required_result_prompt',
    { description: 'Ask the user what the prompt is about.' },
    interactive(async (_, call) => {
      const context = await askUser(call, 'user_context', 'What context should the prompt use?', 'context');
      return `Answer in this context: ${context}`;
    }),
  ),
];

function asking(name: string, description: string, ask: (call: InteractiveCall) => Promise<string | string[]>) {
  return tool(
    name,
    { description },
    interactive((_, call) => ask(call)),
  );
}

async function greetUser(call: InteractiveCall): Promise<string> {
  return `Hello, ${await askUser(call, 'user_name', 'What is your name?', 'name')}!`;
}

function askGreeting(call: InteractiveCall): Promise<string> {
  return askModel(call, 'greeting', 'Generate a greeting', 50);
}

async function askRoots(call: InteractiveCall): Promise<string> {
  const roots = await call.roots('client_roots');
  return `Roots: ${roots.map(({ uri }) => uri).join(', ')}`;
}

/** Says `state-ok` only if the value was made in an earlier round, and so came back in the state. */
async function confirmWithState(call: InteractiveCall): Promise<string> {
  const thisRound = crypto.randomUUID();
  const firstRound = await call.once('round', () => thisRound);
  const form = { type: 'object', properties: { ok: { type: 'boolean' } }, required: ['ok'] } as const;
  const { action } = await call.elicit('confirm', 'Please confirm', form);
  return `${firstRound === thisRound ? 'no state' : 'state-ok'}: ${action}`;
}

async function askUser(call: InteractiveCall, key: string, message: string, field: string): Promise<string> {
  const form = { type: 'object', properties: { [field]: { type: 'string' } }, required: [field] } as const;
  const { action, content } = await call.elicit(key, message, form);
  return content?.[field] ?? `(${action})`;
}

async function askModel(call: InteractiveCall, key: string, text: string, maxTokens = 100): Promise<string> {
  const { content } = await call.sample(key, {
    messages: [{ role: 'user', content: { type: 'text', text } }],
    maxTokens,
  });
  return [content]
    .flat()
    .map((block) => (block.type === 'text' ? block.text : `(${block.type})`))
    .join('');
}
