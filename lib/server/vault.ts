// Where a bare engine keeps the state of open questions. It has no Web Crypto to seal it with, so the state stays
// here and the client gets only a ticket. Each connection has its own, so no ticket is worth guessing.
import type { Connection, Vault } from './connection.ts';

/** Past either of these, the oldest state is forgotten, and its client must start over. */
const MAX_STATES = 256;
const MAX_CHARACTERS = 2_097_152;

const vaults = /* @__PURE__ */ new WeakMap<Connection, Vault>();

export function memoryVault(connection: Connection): Vault {
  const vault = vaults.get(connection) ?? createVault();
  vaults.set(connection, vault);
  return vault;
}

function createVault(): Vault {
  const states = new Map<string, { state: string; binding: string }>();
  let characters = 0;
  let count = 0;
  return {
    digest: (text) => text,
    seal(state, binding) {
      characters += state.length + binding.length;
      for (const [ticket, oldest] of states) {
        if (states.size < MAX_STATES && characters <= MAX_CHARACTERS) break;
        characters -= oldest.state.length + oldest.binding.length;
        states.delete(ticket);
      }
      // The random part keeps a ticket of an earlier connection, or a mistyped one, from opening another state.
      const ticket = `${++count}-${Math.random().toString(36).slice(2)}`;
      states.set(ticket, { state, binding });
      return ticket;
    },
    open(ticket, binding) {
      const entry = states.get(ticket);
      return entry?.binding === binding ? entry.state : undefined;
    },
  };
}
