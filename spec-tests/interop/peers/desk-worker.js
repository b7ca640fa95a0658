// Our desk server for workerd: in a Durable Object at /durable, and in the worker itself at /plain and /sessionless.
import { fetchHandler } from '../../../dist/http/index.js';
import { legacySse } from '../../../dist/http/sse.js';
import { desk } from './desk.js';

// workerd learns that a client has left only when it next writes, so the keep-alive sets how long a cancellation takes.
const handler = (options) => fetchHandler(desk({ onError: console.error }), { keepAliveMs: 1000, ...options });
const handlers = { '/plain': handler(), '/sessionless': handler({ sessions: false }) };

export class Desk {
  #handler = handler({ sse: legacySse });

  fetch(request) {
    return this.#handler(request);
  }
}

export default {
  fetch: (request, env) =>
    handlers[new URL(request.url).pathname]?.(request) ?? env.Desk.getByName('one').fetch(request),
};
