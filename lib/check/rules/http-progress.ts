// With sessions, a server has two kinds of stream: that of a request, for what bears on the request, and that of a GET,
// for all else. Progress is the one message that names its request, so it shows whether the two are kept apart.
// https://modelcontextprotocol.io/specification/2025-11-25/basic/transports#listening-for-messages-from-the-server
import { BoundedMap, idKey } from '../maps.ts';
import type { Rule } from '../rule.ts';
import { member } from '../values.ts';
import { LAST_ID, viewOf, WITH_SESSIONS } from './views/http.ts';

export const httpProgressRules: Rule[] = [
  {
    id: 'http/progress-on-own-stream',
    level: 'SHOULD',
    revisions: WITH_SESSIONS,
    role: 'server',
    says: 'The progress of a running request comes on the stream of that request, not on that of a GET or of another request.',
    remedy: 'Answer the POST with an event stream, and write its progress there.',
    spec: 'basic/transports#listening-for-messages-from-the-server',
    stateful() {
      /** By progress token, the exchange of the request that last gave it. */
      const exchangeOf = new BoundedMap<string, number>(10_000);
      return {
        note({ from, kind, params, event: { http } }) {
          const token = member(params._meta, 'progressToken');
          if (from === 'client' && kind === 'request' && http && token !== undefined)
            exchangeOf.set(idKey(token), http.id);
        },
        message({ method, params, event }, conversation) {
          if (method !== 'notifications/progress' || conversation.isSse) return;
          const token = idKey(params.progressToken);
          const hasToken = (one: { params: typeof params }) =>
            idKey(member(one.params._meta, 'progressToken')) === token;
          const [here, own] = [viewOf(event, conversation), conversation.exchanges.get(exchangeOf.get(token) ?? NaN)];
          if (!here || here.asked[LAST_ID] !== undefined) return;
          if (here.sent.some(hasToken)) return true;
          const request = own?.sent.find(hasToken);
          // A task outlives its request, and a request that has lost its stream has no other way to report.
          const open = request && !request.params.task ? conversation.find('client', request.id) : undefined;
          if (!open || open !== request || open.overdue) return;
          return { found: `it came on the stream of another ${here.method}`, see: [open.event] };
        },
      };
    },
  },
];
