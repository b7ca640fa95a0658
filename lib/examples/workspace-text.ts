// Text for the workspace server: out of a file as people save it, and into a line that a name cannot break.
import { constants, open } from 'node:fs/promises';
import { type Entry, Refusal } from './workspace-scope.ts';

const CHUNK_BYTES = 65_536;

/** The start of a file as text, with no BOM and with LF for each line end. `onBytes` may throw to stop the reading. */
export async function readText(
  { path, type }: Entry,
  maxBytes: number,
  onBytes: (count: number) => void,
): Promise<{ text: string; isCut: boolean }> {
  if (type.isDirectory()) throw new Refusal('is a folder; use list_files');
  const special = () => new Refusal('is a pipe, socket or device, not a file');
  if (!type.isFile()) throw special();
  // Should it have become a link or a pipe since it was found, it is neither followed nor waited for.
  const file = await open(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    const stats = await file.stat();
    if (!stats.isFile()) throw special();
    const isCut = stats.size > maxBytes;
    const buffer = Buffer.allocUnsafe(Math.min(stats.size, CHUNK_BYTES));
    let decoder: InstanceType<typeof TextDecoder> | undefined;
    let text = '';
    for (let left = Math.min(stats.size, maxBytes); left > 0; ) {
      const { bytesRead } = await file.read(buffer, 0, Math.min(left, buffer.length));
      if (bytesRead === 0) break;
      left -= bytesRead;
      onBytes(bytesRead);
      const bom = buffer.toString('hex', 0, 2);
      decoder ??= new TextDecoder(bom === 'fffe' ? 'utf-16le' : bom === 'feff' ? 'utf-16be' : 'utf-8');
      const piece = decoder.decode(buffer.subarray(0, bytesRead), { stream: true });
      if (piece.includes('\0')) throw new Refusal('is binary, or is UTF-16 with no byte order mark');
      text += piece;
    }
    // The part of a character that a cut leaves is dropped.
    if (!isCut) text += decoder?.decode() ?? '';
    return { text: text.replace(/\r\n?/g, '\n'), isCut };
  } finally {
    await file.close();
  }
}

/** A name as it is or, if it could pass for a line, a mark or a line number, as the JSON string to send back. */
export function quote(name: string): string {
  return /^$|^[\s[]|\s$|[\p{C}\p{Zl}\p{Zp}":\\]|\)$/u.test(name) ? visible(JSON.stringify(name)) : name;
}

/** Spells out the characters that could end a line, steer a terminal or turn text around. */
export function visible(text: string): string {
  const spell = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return text.replace(/(?!\t)[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu, spell);
}
