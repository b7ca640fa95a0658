// Content: the pieces (ContentBlock) of a tool's result or a prompt's message, and the contents of a resource. A strict
// client throws a whole result away for one malformed piece, so each is checked here, where its author can be told.
// https://modelcontextprotocol.io/specification/2026-07-28/server/tools#tool-result
import type { JsonObject } from '../jsonrpc/messages.ts';
import { isListed, type Revision } from '../protocol/revisions.ts';
import type { ContentBlock } from '../protocol/types.ts';
import { expectArgument, refuseMistake } from './mistakes.ts';

/**
 * The strings that a ContentBlock of this `type` must have, or nothing if there is no such type. Those of a `resource`
 * are one level down.
 */
export function requiredStringsOf(type: unknown): string[] | undefined {
  if (type === 'text') return ['text'];
  if (type === 'image' || type === 'audio') return ['data', 'mimeType'];
  if (type === 'resource_link') return ['uri', 'name'];
  return type === 'resource' ? [] : undefined;
}

/**
 * Checks a ContentBlock from a handler. One of a type that the revision lacks becomes text, so that it is not lost
 * unseen.
 */
export function toContentBlock(given: unknown, revision: Revision): ContentBlock {
  if (typeof given === 'string') return { type: 'text', text: given };
  let block = Object(given);
  const { type, uri, mimeType } = block;
  const required = requiredStringsOf(type);
  if (!required) {
    throw new TypeError(`The result must be a string or a content block, not ${JSON.stringify(given)?.slice(0, 100)}`);
  }
  if (type === 'resource_link') block = { ...block, name: block.name ?? uri };
  if (type === 'resource') expectResourceContents('A content block of type resource', Object(block.resource));
  expectStrings(`A content block of type ${type}`, block, required);
  if (!isListed(revision.lacks.contentTypes, type)) return block;
  return { type: 'text', text: uri ?? `[${mimeType} left out: MCP ${revision.name} has no ${type}]` };
}

/** Refuses what is neither TextResourceContents nor BlobResourceContents. */
export function expectResourceContents(owner: string, contents: JsonObject): void {
  expectStrings(owner, contents, [
    'uri',
    typeof contents.text !== 'string' && contents.blob !== undefined ? 'blob' : 'text',
  ]);
}

function expectStrings(owner: string, piece: JsonObject, names: string[]): void {
  for (const name of names) {
    const value = piece[name];
    if (typeof value !== 'string')
      expectArgument(owner, `"${name}"`, value, 'string', `it with { ${names.join(', ')} }`);
    // The start is enough to tell a URL, a path or raw text from base64, and costs the same for any size.
    else if ((name === 'data' || name === 'blob') && /[^\w\s+/=-]/.test(value.slice(0, 100))) {
      refuseMistake(owner, `"${name}" is not base64`, 'the bytes in base64, with no "data:" before them');
    }
  }
}
