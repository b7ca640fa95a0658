// Text from a peer that should be JSON may not be.
import { findExcess } from '../jsonrpc/depth.ts';

/** Text that nests deeper than this is not read as JSON: it is costly to build, and may overflow the stack if walked. */
const MAX_TEXT_DEPTH = 256;

/** The value of JSON text of a usable depth, or else the text itself. */
export function parseJsonOrText(text: string): unknown {
  try {
    return findExcess(text, MAX_TEXT_DEPTH, Infinity) ? text : JSON.parse(text);
  } catch {
    return text;
  }
}
