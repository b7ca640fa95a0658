// What a server asks of a client, and the answers: sampling, roots and elicitation. They travel as requests after a
// handshake, and otherwise inside `input_required` and the retry.
import {
  among,
  anyObject,
  boolean,
  type Era,
  either,
  fraction,
  list,
  type Members,
  number,
  object,
  optional,
  record,
  string,
  strings,
  tagged,
  when,
} from './notation.ts';
import type { partsOf } from './parts.ts';

export function questionsOf(era: Era, { meta, role, media, tool, toolResult }: ReturnType<typeof partsOf>) {
  const { since, until } = era;
  const block = tagged('type', {
    ...media,
    tool_use: since('2025-11-25', object({ id: string, name: string, input: anyObject, ...meta })),
    tool_result: since('2025-11-25', object({ toolUseId: string, ...toolResult, ...meta })),
  });
  const turn = {
    role,
    content: block,
    ...since('2025-11-25', { content: when({ type: 'array' }, list(block), block), ...meta }),
  };
  const priorities = optional(fraction, 'costPriority', 'speedPriority', 'intelligencePriority');
  const sampling = object({
    messages: list(object(turn)),
    maxTokens: number,
    'systemPrompt?': string,
    'temperature?': number,
    'stopSequences?': strings,
    'metadata?': anyObject,
    'includeContext?': among('none', 'thisServer', 'allServers'),
    'modelPreferences?': object({ 'hints?': list(object({ 'name?': string })), ...priorities }),
    ...since('2025-11-25', {
      'tools?': list(tool),
      'toolChoice?': object({ 'mode?': among('auto', 'required', 'none') }),
    }),
  });

  const requestedSchema = object({
    type: among('object'),
    properties: record(formField(era)),
    'required?': strings,
    '$schema?': since('2025-11-25', string),
  });
  const form = object({ message: string, requestedSchema, 'mode?': since('2025-11-25', among('form', 'url')) });
  const visit = object({
    mode: among('url'),
    message: string,
    url: string,
    elicitationId: until('2025-11-25', string),
  });
  const filledIn = record(either({ type: ['string', 'number', 'boolean'] }, since('2025-11-25', strings)));

  return {
    visit,
    sampling: { params: sampling, result: object({ ...turn, model: string, 'stopReason?': string }) },
    roots: {
      params: object({ '_meta?': anyObject }),
      result: object({ roots: list(object({ uri: string, 'name?': string, ...meta })) }),
    },
    elicitation: {
      params: since('2025-11-25', when(object({ mode: among('url') }), visit, form)) ?? form,
      result: object({ action: among('accept', 'decline', 'cancel'), 'content?': filledIn }),
    },
  };
}

function formField({ since, until }: Era) {
  const field = (fallback: Members[string], members: Members) =>
    object({ ...optional(string, 'title', 'description'), 'default?': since('2025-11-25', fallback), ...members });
  const titled = list(object({ const: string, title: string }));
  const numeric = field(number, optional(number, 'minimum', 'maximum'));
  const format = among('email', 'uri', 'date', 'date-time');
  const choices = either(object({ type: among('string'), enum: strings }), object({ anyOf: titled }));
  return tagged('type', {
    string: either(
      field(string, { ...optional(number, 'minLength', 'maxLength'), 'format?': format }),
      // From 2025-11-25 one kind of enum does not name `enumNames`, so it may hold anything.
      field(string, { enum: strings, 'enumNames?': until('2025-06-18', strings) }),
      since('2025-11-25', field(string, { oneOf: titled })),
    ),
    number: numeric,
    integer: numeric,
    boolean: field(boolean, { 'default?': boolean }),
    array: since('2025-11-25', field(strings, { items: choices, ...optional(number, 'minItems', 'maxItems') })),
  });
}
