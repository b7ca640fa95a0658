// To and from the Anthropic Messages API. These only change shapes: sending the request is the user's part.
import { isObject, type JsonObject } from '../jsonrpc/messages.ts';
import type { AgentMessage, ModelReply, ModelRequest } from './conversation.ts';
import { argumentsOf, asText, imageTypeOf, type Part, partsOf, textPart } from './parts.ts';

type Text = { type: 'text'; text: string };
type Image = {
  type: 'image';
  source: { type: 'base64'; media_type: NonNullable<ReturnType<typeof imageTypeOf>>; data: string };
};
type ToolUse = { type: 'tool_use'; id: string; name: string; input: unknown };
type Result = { type: 'tool_result'; tool_use_id: string; content: (Text | Image)[]; is_error: boolean };
type Message<Block> =
  | { role: 'user'; content: (Text | Image | Result)[] }
  | { role: 'assistant'; content: (Text | ToolUse | Block)[] };
type Definition = { name: string; description?: string; input_schema: JsonObject & { type: 'object' } };

/** The `messages` and `tools` of a request to the Messages API. */
export function toAnthropic<Block = never>({
  messages,
  tools,
}: ModelRequest<Block>): { messages: Message<Block>[]; tools?: Definition[] } {
  const definitions = tools.map(
    ({ name, description, inputSchema }): Definition => ({
      name,
      description,
      input_schema: { ...inputSchema, type: 'object' },
    }),
  );
  return {
    // A model may end its turn with nothing, but an empty message cannot be sent back.
    messages: messages.map(messageOf).filter(({ content }) => content.length > 0),
    ...(tools.length > 0 && { tools: definitions }),
  };
}

/** Reads a response of the Messages API. Its blocks are kept, and `toAnthropic` sends them back untouched. */
export function fromAnthropic<Block extends { type: string }>(response: {
  content: Block[];
  stop_reason?: string | null;
}): ModelReply<Block> {
  if (!Array.isArray(response?.content)) throw new TypeError('Not a response of the Messages API: it has no content');
  const stop = response.stop_reason ?? 'end_turn';
  // The API asks that such a response be discarded.
  const anthropic = stop === 'schema_enforcement_failed' ? [] : response.content;
  const ofType = (type: string) =>
    anthropic.flatMap((block: unknown) => (isObject(block) && block.type === type ? [block] : []));
  return {
    role: 'assistant',
    text: ofType('text')
      .map(({ text }) => text)
      .join(''),
    calls: ofType('tool_use').map(({ id, name, input }) => ({ id: String(id), name: String(name), arguments: input })),
    ...(stop === 'pause_turn' && { paused: true }),
    ...(!['end_turn', 'tool_use', 'stop_sequence', 'pause_turn'].includes(stop) && { incomplete: stop }),
    anthropic,
  };
}

function messageOf<Block>(message: AgentMessage<Block>): Message<Block> {
  if (message.role === 'user') return { role: 'user', content: partsOf(message).map(blockOf) };
  if (message.role === 'tool') {
    const content = message.results.map(
      (result): Result => ({
        type: 'tool_result',
        tool_use_id: result.id,
        // The API takes only text in an error.
        content: partsOf(result).map(result.isError ? asText : blockOf),
        is_error: result.isError === true,
      }),
    );
    return { role: 'user', content };
  }
  const uses = message.calls.map(({ id, name, arguments: given }): ToolUse => {
    const input = argumentsOf(given);
    return { type: 'tool_use', id, name, input: isObject(input) ? input : {} };
  });
  return {
    role: 'assistant',
    content: message.anthropic ?? [...(message.text.trim() ? [textPart(message.text)] : []), ...uses],
  };
}

function blockOf(part: Part): Text | Image {
  const type = part.type === 'image' && imageTypeOf(part);
  return type ? { type: 'image', source: { type: 'base64', media_type: type, data: part.data } } : asText(part);
}
