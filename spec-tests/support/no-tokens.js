// Keeps a test away from the token file of whoever runs it. Importing this covers the test's own process and the
// children that inherit its environment; a child with an environment of its own needs `NO_TOKENS` in it.
import { randomUUID } from 'node:crypto';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export const NO_TOKENS = { BAREMCP_TOKENS: join(tmpdir(), `baremcp-absent-${randomUUID()}`, 'tokens.json') };
Object.assign(process.env, NO_TOKENS);
