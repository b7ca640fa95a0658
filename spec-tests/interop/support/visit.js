// One visit to a desk server (see peers/desk.js), and what it must report. It also runs in a browser.
import { connect } from '../../../dist/client/index.js';
import { httpTransport } from '../../../dist/http/index.js';

export const INFO = { name: 'interop', version: '1.0.0' };
export const TEXT = 'Café 日本語 🎉 \u2028 "quoted"\r\n\ndata: more';

/** The user's answer, which shows that the question arrived. */
export const answer = ({ message }) => ({ action: 'accept', content: { text: `${message} ${TEXT}` } });

/** The report of a visit that went well. */
export const expected = (revision) => ({
  revision,
  tools: ['echo', 'count', 'ask', 'announce', 'wait', 'cancelled'],
  echo: TEXT,
  count: 'counted',
  steps: ['1/3', '2/3', '3/3'],
  ask: `Hello, Who? ${TEXT}`,
  change: { list: 'tools' },
  cancelled: 1,
});

/** Visits with our client. Any fault that the client reports is in the report too. */
export async function visitUrl(url, options = {}, transportOptions = {}) {
  const faults = [];
  const onError = (error) => faults.push(error.message);
  const client = await connect(httpTransport(url, transportOptions), { ...INFO, elicit: answer, onError, ...options });
  try {
    const report = await visit(client);
    return faults.length > 0 ? { ...report, faults } : report;
  } finally {
    await client.close();
  }
}

/** Visits with anything that has the shape of our client. */
export async function visit(client) {
  const call = async (name, args, options) => (await client.callTool(name, args, options)).content[0].text;
  const steps = [];
  const report = {
    revision: client.revision,
    tools: (await client.listTools()).map(({ name }) => name),
    echo: await call('echo', { text: TEXT }),
    count: await call('count', {}, { onProgress: ({ progress, total }) => steps.push(`${progress}/${total}`) }),
    steps,
    ask: await call('ask', {}),
  };

  await client.subscribe({ lists: ['tools'] }, (change) => (report.change = change));
  await call('announce', {});
  await eventually(() => report.change);

  const before = Number(await call('cancelled', {}));
  const controller = new AbortController();
  const options = { signal: controller.signal, onProgress: () => controller.abort() };
  await call('wait', {}, options).catch((error) => controller.signal.aborted || Promise.reject(error));
  report.cancelled = await eventually(async () => Number(await call('cancelled', {})) - before);
  return report;
}

/** The first true value that `look` gives, or after about ten seconds its last. */
export async function eventually(look) {
  for (let tries = 0; ; tries++) {
    const value = await look();
    if (value || tries === 200) return value;
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
}

/** A `fetch` that makes a server look as old as HTTP+SSE, which takes a POST only where its stream said. */
export const onlySse = async (url, init) =>
  init.method === 'POST' && !url.includes('?') ? new Response(null, { status: 405 }) : fetch(url, init);
