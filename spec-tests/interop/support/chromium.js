// Headless Chromium, and a site on loopback for it to visit.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { chromium } from 'playwright-core';
import { debianProgram } from './debian.js';

/** A blank page in a browser of its own, which closes when the test `t` ends. */
export async function openPage(t) {
  const browser = await chromium.launch({
    executablePath: debianProgram('chromium'),
    args: [
      '--disable-gpu',
      '--disable-quic',
      '--disable-background-networking',
      '--disable-component-update',
      '--disable-sync',
    ],
  });
  t.after(() => browser.close());
  return browser.newPage();
}

/** Serves an empty page at `/`, and `scripts` by path, all with `headers`, until `t` ends. Resolves to the origin. */
export async function serveSite(t, scripts = {}, headers = {}) {
  const server = createServer(({ url }, response) => {
    const [type, body] = url === '/' ? ['html', '<!doctype html><title>Test</title>'] : ['javascript', scripts[url]];
    response.writeHead(body ? 200 : 404, { ...headers, 'content-type': `text/${type}; charset=utf-8` }).end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}
