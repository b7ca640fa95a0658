// The hosts that the manual names, played by one server on loopback: an MCP server, its issuers and a model's API.
// Programs reach it through stand-in.cjs.
import { once } from 'node:events';
import { createServer as createHttpServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { fetchHandler } from '../../../dist/http/index.js';
import { createServer, tool } from '../../../dist/server/index.js';
import { KEY } from '../../support/issuer.js';
import { world } from '../../support/scripted-issuer.js';

export const API_KEY = 'a-dummy-key';
export const RESOURCE = 'https://mcp.example.com/mcp';

/** Resolves to its `url`, to `approve`, which plays the user at a login page, and to `close`. */
export async function startOutside() {
  const oauth = world({ resource: RESOURCE });
  oauth.live.set(API_KEY, []);
  const server = createServer({ name: 'remote', version: '1.0.0' }, [tool('remote_tool', {}, () => 'Done')]);
  const mcp = fetchHandler(server, { allowedHosts: ['mcp.example.com'] });

  function answer(url, { method, headers }, body) {
    if (url === 'https://login.example.com/jwks') return Response.json({ keys: [KEY.jwk] });
    if (url === 'https://login.example.com/introspect') return Response.json(introspect(body));
    if (url === 'https://model.example.com/v1/messages') return Response.json(reply(JSON.parse(body)));
    if (url === RESOURCE && oauth.live.has(headers.authorization?.split(' ')[1]))
      return mcp(new Request(url, { method, headers, body: body || undefined }));
    return oauth.fetch(url, { headers, body: body || '{}', redirect: 'manual' });
  }

  const http = createHttpServer(async (request, response) => {
    const answered = await answer(decodeURIComponent(request.url.slice(1)), request, await text(request));
    response.writeHead(answered.status, Object.fromEntries(answered.headers));
    for await (const chunk of answered.body ?? []) response.write(chunk);
    response.end();
  });
  await once(http.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${http.address().port}`,
    /** Returns the address at which the browser ends. */
    approve(page) {
      const query = Object.fromEntries(new URL(page).searchParams);
      oauth.logins.push(query);
      return `${query.redirect_uri}?${new URLSearchParams({ code: 'a-dummy-code', state: query.state })}`;
    },
    async close() {
      await mcp.close();
      http.close().closeAllConnections();
    },
  };
}

function introspect(body) {
  const isKnown = new URLSearchParams(body).get('token') === API_KEY;
  return isKnown ? { active: true, aud: RESOURCE, sub: 'one', scope: 'read write' } : { active: false };
}

/** A model that saves a note, and then says what the tool said. */
function reply({ messages }) {
  const [last] = messages.at(-1).content;
  if (last.type === 'tool_result') return { content: last.content, stop_reason: 'end_turn' };
  const call = { type: 'tool_use', id: 'call_1', name: 'notes__add_note', input: { text: last.text } };
  return { content: [call], stop_reason: 'tool_use' };
}
