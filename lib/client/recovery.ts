// Over HTTP a server can forget a session, and a stream can lose notifications. The client then restores what it had
// asked for, and tells its own listeners that anything may have changed.
import type { JsonObject } from '../jsonrpc/messages.ts';
import type { Link } from './link.ts';
import { handshake } from './negotiate.ts';
import type { Session } from './session.ts';

export function recoveryOf(session: Session): Link['recovery'] {
  const { link, subscribed } = session;

  function missed(): void {
    const announce = (method: string, params: JsonObject = {}) =>
      link.announce({ kind: 'notification', method, params });
    for (const list of ['tools', 'prompts', 'resources']) announce(`notifications/${list}/list_changed`);
    for (const uri of subscribed.keys()) announce('notifications/resources/updated', { uri });
  }

  async function renew(): Promise<void> {
    try {
      // The signal given to `connect` has no say any more.
      session.agreement = await handshake(link, session.agreement.revision, {});
    } finally {
      link.revision = session.agreement.revision;
    }
    const { logLevel: level } = session;
    if (level) await session.attempt('logging/setLevel', { level }, { restores: true });
    await Promise.all(
      Array.from(subscribed.keys(), (uri) => session.attempt('resources/subscribe', { uri }, { restores: true })),
    );
    if (!link.isClosed) missed();
  }

  return { renew, missed };
}
