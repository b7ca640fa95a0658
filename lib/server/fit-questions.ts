// Fitting a question to the client's revision, and refusing one that no client could be asked.
import { isObject, type JsonObject } from '../jsonrpc/messages.ts';
import type { Form, SamplingContent, SamplingRequest } from '../protocol/questions.ts';
import type { Revision } from '../protocol/revisions.ts';
import type { Peer } from './call.ts';
import { fitContent } from './fit.ts';

const FIELD_TYPES = ['string', 'number', 'integer', 'boolean', 'array'];
const FORMATS = ['email', 'uri', 'date', 'date-time'];

/** The form for a schema. Clients draw only flat fields, so anything else is the handler's mistake. */
export function fitForm({ properties = {}, required }: JsonObject, revision: Revision): Form {
  const fields = Object.entries(properties as JsonObject).map(([name, schema]) => {
    const field: JsonObject = isObject(schema) ? { ...schema } : {};
    const choices = field.enum ?? field.oneOf;
    if (choices) field.type ??= 'string';
    if (!FORMATS.includes(field.format as string)) delete field.format;
    const isChoiceList = isObject(field.items) && (field.items.enum ?? field.items.anyOf) !== undefined;
    if (!FIELD_TYPES.includes(field.type as string) || (field.type === 'array' && !isChoiceList)) {
      throw new TypeError(
        `The field "${name}" of a form must be a string, a number, a boolean, or a choice of strings`,
      );
    }
    if (isObject(field.items) && field.items.enum) field.items = { type: 'string', ...field.items };
    return [name, revision.lacks.includes('elicitation.enum') ? withPlainChoices(name, field, revision) : field];
  });
  return { type: 'object', properties: Object.fromEntries(fields), required: required as string[] | undefined };
}

/** The first revision with forms has one kind of choice: a single one, with its labels in `enumNames`. */
function withPlainChoices(name: string, { oneOf, ...field }: JsonObject, revision: Revision): JsonObject {
  if (field.type === 'array')
    throw new TypeError(`The field "${name}" is a multiple choice, which MCP ${revision.name} lacks`);
  if (!Array.isArray(oneOf)) return field;
  const options = oneOf as { const: string; title?: string }[];
  return { ...field, enum: options.map((one) => one.const), enumNames: options.map((one) => one.title ?? one.const) };
}

/** Before tools came to sampling, a message had one block. Context is asked for only where it was offered. */
export function fitSampling(request: SamplingRequest, { revision, capabilities }: Peer): JsonObject {
  if (!Array.isArray(request.messages) || !Number.isInteger(request.maxTokens)) {
    throw new TypeError('Sampling needs messages and maxTokens');
  }
  if (!revision.lacks.includes('sampling.tools')) {
    return { ...request, includeContext: capabilities.sampling?.context && request.includeContext };
  }
  const fit = (block: SamplingContent) => (block.type === 'audio' ? fitContent(block, revision) : block);
  const messages = request.messages.flatMap(({ role, content }) =>
    [content].flat().map((block) => ({ role, content: fit(block) })),
  );
  return { ...request, messages };
}
