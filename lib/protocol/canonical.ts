// One text for each JSON value, for comparing and digesting: a peer may order the keys differently each time.
import { isObject } from '../jsonrpc/messages.ts';

/** JSON with sorted keys. */
export const canonical = (value: unknown): string =>
  JSON.stringify(value, (_, item: unknown) =>
    isObject(item) ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1))) : item,
  );
