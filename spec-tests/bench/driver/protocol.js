// Builds the messages the driver sends and verifies the answers it gets.
export const HANDSHAKE = '2025-11-25';
export const STATELESS = '2026-07-28';

/** The subject declined to answer: an error response, an HTTP error, an exit or silence. */
export class Refusal extends Error {}

const clientInfo = { name: 'benchmark', version: '1.0.0' };
const META = `,"_meta":${JSON.stringify({
  'io.modelcontextprotocol/protocolVersion': STATELESS,
  'io.modelcontextprotocol/clientInfo': clientInfo,
  'io.modelcontextprotocol/clientCapabilities': {},
})}`;

export const INITIALIZE = JSON.stringify({
  jsonrpc: '2.0',
  id: 0,
  method: 'initialize',
  params: { protocolVersion: HANDSHAKE, capabilities: {}, clientInfo },
});
export const INITIALIZED = JSON.stringify({ jsonrpc: '2.0', method: 'notifications/initialized' });

export function toolCall(revision, id, name, args) {
  const meta = revision === STATELESS ? META : '';
  const params = `{"name":"${name}","arguments":${JSON.stringify(args)}${meta}}`;
  return `{"jsonrpc":"2.0","id":${id},"method":"tools/call","params":${params}}`;
}

export function negotiatedRevision(response) {
  const revision = response.result?.protocolVersion;
  if (typeof revision !== 'string') throw new Error(`wrong answer to initialize: ${excerpt(response)}`);
  return revision;
}

export function verifyText(revision, response, expected) {
  const { result } = response;
  if (response.error || result?.isError) throw new Refusal(excerpt(response));
  const right =
    response.jsonrpc === '2.0' &&
    isText(result, expected) &&
    (revision !== STATELESS || result.resultType === 'complete');
  if (!right) throw new Error(`wrong answer: ${excerpt(response)}`);
}

/** The same check on what a client library hands to its caller. */
export function verifyResult(result, expected) {
  if (result.isError || !isText(result, expected)) throw new Error(`wrong answer: ${excerpt(result)}`);
}

const isText = (result, expected) =>
  result?.content?.length === 1 && result.content[0].type === 'text' && result.content[0].text === expected;

/** Checks all three tools and, for every subject but the floor, that arguments are validated. */
export async function verifyContract(client, subject) {
  await client.call('echo', { text: 'é "😀"\n' }, 'é "😀"\n');
  await client.call('add', { a: 2, b: 0.5 }, '2.5');
  await client.call('sleep', { ms: 1 }, 'done');
  if (subject.name === 'floor') return;
  const error = await client.call('add', { a: '1', b: 2 }, '12').catch((caught) => caught);
  if (!(error instanceof Refusal)) throw new Error('add accepted a string for a number');
}

export const excerpt = (value) => JSON.stringify(value).slice(0, 200);
