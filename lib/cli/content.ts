// Content as people read it: text as it is, and anything else as a short label in brackets.
import { isObject, type JsonObject } from '../jsonrpc/messages.ts';
import { harmless, oneLine } from './terminal.ts';

/** One block of a tool's result or a prompt's message. Its shape is whatever the server sent. */
export function showContent(block: unknown): string {
  if (!isObject(block)) return harmless(block);
  const { type, resource } = block;
  if (type === 'text') return showText(block.text);
  if (type === 'image' || type === 'audio') return label(type, block.mimeType, sizeOf(block.data));
  if (type === 'resource_link') return label('link', block.uri, block.name);
  if (type === 'resource' && isObject(resource)) return showResource(resource, true);
  return harmless(block);
}

/** What a resource holds, under its URI if `named`. */
export function showResource({ uri, mimeType, text, blob }: JsonObject, named: boolean): string {
  if (text === undefined) return label('binary', uri, mimeType, sizeOf(blob));
  return named ? `${label('resource', uri, mimeType)}\n${showText(text)}` : showText(text);
}

/** Printing adds the last line break again. */
const showText = (text: unknown): string => harmless(text).replace(/\r?\n$/, '');

const label = (kind: string, ...facts: unknown[]): string =>
  `[${kind}: ${facts.map(oneLine).filter(Boolean).join(', ')}]`;

const sizeOf = (base64: unknown): string =>
  typeof base64 === 'string' ? `${Buffer.byteLength(base64, 'base64')} bytes` : '';
