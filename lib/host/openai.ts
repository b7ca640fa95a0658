// To and from OpenAI's Chat Completions API. These only change shapes: sending the request is the user's part.
import type { JsonObject } from '../jsonrpc/messages.ts';
import type { AgentMessage, ModelReply, ModelRequest } from './conversation.ts';
import { asText, imageTypeOf, mediaTypeOf, type Part, partsOf, textPart } from './parts.ts';

type Piece =
  | { type: 'text'; text: string }
  | { type: 'image_url'; image_url: { url: string } }
  | { type: 'input_audio'; input_audio: { data: string; format: 'wav' | 'mp3' } };
type Call = { type: 'function'; id: string; function: { name: string; arguments: string } };
type Message<Original> =
  | { role: 'user'; content: Piece[] }
  | { role: 'assistant'; content: string | null; tool_calls?: Call[] }
  | { role: 'tool'; tool_call_id: string; content: string }
  | Original;
type Definition = { type: 'function'; function: { name: string; description?: string; parameters: JsonObject } };
type Said = {
  content?: string | null;
  refusal?: string | null;
  tool_calls?: { id: string; function?: Call['function']; custom?: { name: string; input: string } }[];
};

/** The `messages` and `tools` of a chat completion. Sounds are sent only with `audio`, which few models take. */
export function toOpenAI<Original = never>(
  { messages, tools }: ModelRequest<Original>,
  { audio = false } = {},
): { messages: Message<Original>[]; tools?: Definition[] } {
  const definitions = tools.map(
    ({ name, description, inputSchema }): Definition => ({
      type: 'function',
      function: { name, description, parameters: { properties: {}, ...inputSchema, type: 'object' } },
    }),
  );
  return {
    messages: messages.flatMap((one) => messagesOf(one, audio)),
    ...(tools.length > 0 && { tools: definitions }),
  };
}

/** Reads the first choice of a chat completion. A message with calls is kept, and `toOpenAI` sends it back untouched. */
export function fromOpenAI<Original extends Said>(response: {
  choices: { message: Original; finish_reason?: string | null }[];
}): ModelReply<Original> {
  const { message, finish_reason: stop } = response?.choices?.[0] ?? {};
  if (!message) throw new TypeError('Not a chat completion: it has no choice with a message');
  const calls = (message.tool_calls ?? []).map(({ id, function: called, custom }) => ({
    id,
    name: (called ?? custom)?.name ?? '',
    arguments: called?.arguments ?? custom?.input,
  }));
  const incomplete = message.refusal ? 'refusal' : (stop === 'length' || stop === 'content_filter') && stop;
  return {
    role: 'assistant',
    text: message.content || message.refusal || '',
    calls,
    ...(incomplete && { incomplete }),
    ...(calls.length > 0 && { openai: message }),
  };
}

function messagesOf<Original>(message: AgentMessage<Original>, audio: boolean): Message<Original>[] {
  if (message.role === 'user') return [{ role: 'user', content: partsOf(message).map((part) => pieceOf(part, audio)) }];
  if (message.role === 'assistant') {
    if (message.openai) return [message.openai];
    const calls = message.calls.map(({ id, name, arguments: given }): Call => {
      const text = typeof given === 'string' ? given : JSON.stringify(given ?? {});
      return { type: 'function', id, function: { name, arguments: text } };
    });
    if (calls.length > 0) return [{ role: 'assistant', content: message.text || null, tool_calls: calls }];
    return message.text ? [{ role: 'assistant', content: message.text }] : [];
  }
  // A tool's message holds only text and has no flag for an error. Media follow, once every call has its answer.
  const media: Piece[] = [];
  const answers = message.results.map((result): Message<Original> => {
    const lines = partsOf(result).map((part) => {
      const piece = pieceOf(part, audio);
      if (piece.type === 'text') return piece.text;
      media.push(textPart(`[From the result of call ${result.id}, not from the user]`), piece);
      return `[The ${part.type} follows these results]`;
    });
    return { role: 'tool', tool_call_id: result.id, content: (result.isError ? 'Error: ' : '') + lines.join('\n') };
  });
  return media.length > 0 ? [...answers, { role: 'user', content: media }] : answers;
}

function pieceOf(part: Part, audio: boolean): Piece {
  const type = part.type === 'image' && imageTypeOf(part);
  if (type) return { type: 'image_url', image_url: { url: `data:${type};base64,${part.data}` } };
  const sound = audio && part.type === 'audio' && /^audio\/(?:(x-wav|wave?)|mpeg|mp3)$/.exec(mediaTypeOf(part));
  return sound
    ? { type: 'input_audio', input_audio: { data: part.data, format: sound[1] ? 'wav' : 'mp3' } }
    : asText(part);
}
