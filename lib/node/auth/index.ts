// baremcp/node/auth: logging in from a terminal or a desktop program, and keeping the tokens.
export { type LoopbackOptions, loopbackLogin } from './loopback.ts';
export { tokenFile } from './token-file.ts';
