// A server whose tools ask. No handler here knows which revision or client it serves.
import { serveStdio } from 'baremcp/node';
import { createServer, interactive, tool } from 'baremcp/server';

const field = (name, schema) => ({ type: 'object', properties: { [name]: schema }, required: [name] });
const text = { type: 'string' };

async function greet(_, call) {
  const { action, content } = await call.elicit('name', 'Who are you?', field('name', text));
  return content ? `Hello, ${content.name}` : action;
}

/** Two questions in sequence, the second made from the first answer, and then two side by side. */
async function plan(_, call) {
  const { city } = (await call.elicit('city', 'Where to?', field('city', text))).content;
  const { days } = (await call.elicit('days', `How long in ${city}?`, field('days', { type: 'integer' }))).content;
  const [idea, roots] = await Promise.all([
    call.sample('idea', {
      messages: [{ role: 'user', content: { type: 'text', text: `${days} days` } }],
      maxTokens: 9,
    }),
    call.roots('roots'),
  ]);
  return [city, days, idea.content.text, roots[0].uri].join(' / ');
}

serveStdio(
  createServer({ name: 'asking', version: '1.0.0' }, [
    tool('greet', { description: 'Greet the user.' }, interactive(greet)),
    tool('plan', { description: 'Plan a trip.' }, interactive(plan)),
  ]),
);
