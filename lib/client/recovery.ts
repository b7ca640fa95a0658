// Over HTTP a server can forget a session, and a stream can lose notifications. The client then restores what it had
// asked for, and tells its own listeners that anything may have changed.
import type { JsonObject } from '../jsonrpc/messages.ts';
import type { Link } from './link.ts';
import { handshake } from './negotiate.ts';
import type { Session } from './session.ts';

export function recoveryOf(session: Session): Link['recovery'] {
  const { link, subscribed } = session;

  function missed(): void {
    const announce = (method: string, params: JsonObject = {}) => {
      for (const listener of link.listeners) link.guard(() => listener({ kind: 'notification', method, params }));
    };
    for (const list of ['tools', 'prompts', 'resources']) announce(`notifications/${list}/list_changed`);
    for (const uri of subscribed.keys()) announce('notifications/resources/updated', { uri });
  }

  /** The requests that restore are not awaited: the transport holds them back until this has resolved. */
  async function renew(): Promise<void> {
    const { revision } = session.agreement;
    try {
      session.agreement = await handshake(link, revision);
    } finally {
      link.revision = session.agreement.revision;
    }
    const { logLevel } = session;
    if (logLevel) link.guard(() => session.setLogLevel(logLevel, {}));
    const renewals = Array.from(subscribed.keys(), (uri) => session.request('resources/subscribe', { uri }, {}));
    link.guard(() => Promise.all(renewals).finally(missed));
  }

  return { renew, missed };
}
