// Rules for the ids of server-sent events. Before 2026-07-28, a client may resume a broken stream from the id of the
// last event that it got.
// https://modelcontextprotocol.io/specification/2025-11-25/basic/transports#resumability-and-redelivery
import { BoundedMap } from '../maps.ts';
import type { Outcome, Rule } from '../rule.ts';
import {
  hasData,
  type HttpView,
  isInStream,
  LAST_ID,
  on,
  SESSION_HEADER,
  SESSIONS_PAGE,
  WITH_SESSIONS,
} from './views/http.ts';

const RESUMING = `${SESSIONS_PAGE}#resumability-and-redelivery`;

export const httpResumingRules: Rule[] = [
  {
    id: 'http/event-id-unique',
    level: 'MUST',
    revisions: WITH_SESSIONS,
    role: 'server',
    says: 'No two events of a session have the same id.',
    remedy: "Make each id of the stream's name and a counter.",
    spec: RESUMING,
    stateful: () =>
      withIds(({ asked, event, request }, first) => {
        if (asked[LAST_ID]) return undefined;
        // An empty event may repeat how far its own stream has come.
        if (!first || (first.stream === request.line && !(first.hasData && hasData(event)))) return true;
        return `the id ${JSON.stringify(event.http?.sse?.id)} was used before`;
      }),
  },
  {
    id: 'http/resume-own-stream',
    level: 'MUST',
    revisions: WITH_SESSIONS,
    role: 'server',
    says: 'A stream that is resumed replays nothing from another stream.',
    remedy: 'Keep events by stream, and replay only the stream that `Last-Event-ID` names.',
    spec: RESUMING,
    stateful: () =>
      withIds(({ asked, event }, first, resumed) =>
        asked[LAST_ID] && resumed?.stream && hasData(event)
          ? (first?.stream ?? resumed.stream) === resumed.stream || 'this event was first sent on another stream'
          : undefined,
      ),
  },
];

/** A check of each event that has an id, but the first, which knows on what stream each id was first seen. */
function withIds(check: (view: HttpView, first: EventIdUse | undefined, resumed: EventIdUse | undefined) => Outcome) {
  const seen = new BoundedMap<string, EventIdUse>();
  return {
    event: on(isInStream, (view) => {
      const { event, asked, given, request } = view;
      const [id, session] = [event.http?.sse?.id, asked[SESSION_HEADER] ?? given[SESSION_HEADER]];
      if (!id) return undefined;
      const [first, resumed] = [id, asked[LAST_ID]].map((one) => seen.get(`${session} ${one}`));
      const stream = asked[LAST_ID] ? resumed?.stream : request.line;
      const isFirstId = seen.size === 0;
      if (!first) seen.set(`${session} ${id}`, { stream, hasData: hasData(event) });
      return isFirstId ? undefined : check(view, first, resumed);
    }),
  };
}

interface EventIdUse {
  /** The line of the request that began the stream, if that is known. */
  stream: number | undefined;
  hasData: boolean;
}
