// A client holds the conversation of fixtures/recorded with a desk server, over stdio.
// Usage: desk-caller.js ours|1|2 REVISION COMMAND ARGS…
import assert from 'node:assert/strict';

const [kind, revision, command, ...args] = process.argv.slice(2);
const INFO = { name: 'desk-caller', version: '1.0.0' };
const TEXT = 'Café 日本語 🎉';
const answer = () => ({ action: 'accept', content: { text: 'reader' } });

async function ours() {
  const { connect } = await import('../../../dist/client/index.js');
  const { spawnServer } = await import('../../../dist/node/index.js');
  const client = await connect(spawnServer({ command, args }), { ...INFO, revision, elicit: answer });
  return { client, call: (...given) => client.callTool(...given) };
}

async function official() {
  const base = kind === '1' ? '@modelcontextprotocol/sdk/client' : '@modelcontextprotocol/client';
  const { Client } = await import(base);
  const { StdioClientTransport } = await import(`${base}/stdio${kind === '1' ? '.js' : ''}`);
  const versionNegotiation = { mode: revision === '2026-07-28' ? { pin: revision } : 'legacy' };
  const client = new Client(INFO, { capabilities: { elicitation: { form: {} } }, versionNegotiation });
  const question = kind === '1' && (await import('@modelcontextprotocol/sdk/types.js')).ElicitRequestSchema;
  client.setRequestHandler(question || 'elicitation/create', answer);
  await client.connect(new StdioClientTransport({ command, args }));
  const call = (name, given, { onProgress: onprogress, signal } = {}) =>
    client.callTool({ name, arguments: given }, ...(kind === '1' ? [undefined] : []), { onprogress, signal });
  return { client, call };
}

const { client, call } = await (kind === 'ours' ? ours() : official());
const said = async (...given) => (await call(...given)).content[0].text;
try {
  await client.listTools();
  assert.equal(await said('echo', { text: TEXT }), TEXT);
  assert.equal(await said('count', {}, { onProgress() {} }), 'counted');
  assert.equal(await said('ask', {}), 'Hello, reader');
  assert.equal(await said('announce', {}), 'announced');
  assert.ok((await call('echo', {})).isError);
  // Some servers refuse with an error, and some with a result.
  assert.ok((await call('no_such_tool', {}).catch((error) => ({ isError: error.code === -32602 }))).isError);
  const leaving = new AbortController();
  await assert.rejects(
    call('wait', {}, { signal: leaving.signal, onProgress: () => leaving.abort('no longer needed') }),
  );
  assert.equal(await said('echo', { text: 'goodbye' }), 'goodbye');
} finally {
  await client.close();
}
