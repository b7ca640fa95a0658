// Shaping a question for the client's revision, and refusing one that no client could be asked. A form's
// `requestedSchema` is a small part of JSON Schema: a flat object of strings, numbers, booleans and choices
// (PrimitiveSchemaDefinition). How choices are written, and what a sampling message may hold, changed in 2025-11-25.
// https://modelcontextprotocol.io/specification/2026-07-28/client/elicitation#requested-schema
// https://modelcontextprotocol.io/specification/2026-07-28/client/sampling#messages
import { isObject, type JsonObject } from '../../jsonrpc/messages.ts';
import {
  type FormSchema,
  questionProblem,
  type SamplingContent,
  type SamplingRequest,
} from '../../protocol/questions.ts';
import type { Revision } from '../../protocol/revisions.ts';
import type { Peer } from '../call.ts';
import { toContentBlock } from '../content.ts';

/** The form for a schema. Clients draw only flat fields, so anything else is the handler's mistake. */
export function formForRevision(
  { type = 'object', properties = {}, required }: JsonObject,
  revision: Revision,
): FormSchema {
  if (type !== 'object') throw new TypeError('The schema of a form must be of type object');
  const fieldTypes = ['string', 'number', 'integer', 'boolean', 'array'];
  const formats = ['email', 'uri', 'date', 'date-time'];
  const fields = Object.entries(properties as JsonObject).map(([name, schema]) => {
    const field: JsonObject = isObject(schema) ? { ...schema } : {};
    const items = isObject(field.items) ? field.items : {};
    const choices = choicesOf(field.type === 'array' ? items : field);
    if (choices) field.type ??= 'string';
    if (!formats.includes(field.format as string)) delete field.format;
    const isDrawable = choices ? choices.every((choice) => typeof choice === 'string') : field.type !== 'array';
    if (!fieldTypes.includes(field.type as string) || !isDrawable) {
      throw new TypeError(
        `The field "${name}" of a form must be a string, a number, a boolean, or a choice of strings`,
      );
    }
    if (choices && !field.enum && !field.items) {
      field.oneOf = titled(field.oneOf ?? field.anyOf);
      delete field.anyOf;
    }
    if (items.enum) field.items = { type: 'string', ...items };
    else if (choices && field.items) field.items = { anyOf: titled(items.anyOf ?? items.oneOf) };
    return [name, revision.lacks.fields.includes('elicitation.enum') ? withPlainChoices(name, field, revision) : field];
  });
  return { type: 'object', properties: Object.fromEntries(fields), required: required as string[] | undefined };
}

const choicesOf = (schema: JsonObject) =>
  (schema.enum as unknown[] | undefined) ??
  ((schema.oneOf ?? schema.anyOf) as JsonObject[] | undefined)?.map((option) => option.const);

/** The spec wants a title on each option. */
const titled = (options: unknown) => (options as JsonObject[]).map((option) => ({ title: option.const, ...option }));

/** The first revision with forms has one kind of choice: a single one, with its labels in `enumNames`. */
function withPlainChoices(name: string, { oneOf, ...field }: JsonObject, revision: Revision): JsonObject {
  if (field.type === 'array')
    throw new TypeError(`The field "${name}" is a multiple choice, which MCP ${revision.name} lacks`);
  if (!Array.isArray(oneOf)) return field;
  const options = oneOf as { const: string; title: string }[];
  return { ...field, enum: options.map((one) => one.const), enumNames: options.map((one) => one.title) };
}

/**
 * The params of a CreateMessageRequest. Before 2025-11-25 a message holds one block, so one with several is split.
 * From then on, `includeContext` may be sent only to a client that declared `sampling.context`.
 */
export function samplingForRevision(request: SamplingRequest, { revision, capabilities }: Peer): JsonObject {
  const fault = questionProblem({ method: 'sampling/createMessage', params: { ...request } });
  if (fault) throw new TypeError(fault);
  if (!revision.lacks.capabilities.includes('sampling.tools')) {
    return { ...request, includeContext: capabilities.sampling?.context && request.includeContext };
  }
  const supported = (block: SamplingContent) => (block.type === 'audio' ? toContentBlock(block, revision) : block);
  const messages = request.messages.flatMap(({ role, content }) =>
    [content].flat().map((block) => ({ role, content: supported(block) })),
  );
  return { ...request, messages };
}
