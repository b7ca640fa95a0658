// The steps of the tour as the page plays them. The terminal plays the scenes once, in order. Here each step stands
// alone, on a connection of its own and on any revision, so that two revisions can be laid side by side.
import { NEWEST, NEWEST_HANDSHAKE, type Revision } from '../../protocol/revisions.ts';
import { answers, says } from './cues.ts';
import { askingAgain, NOTE, noHandshake, oldClient, oneCall, type Scene, slowAndAsking } from './scenes.ts';

/** One step of the tour. */
export interface Step {
  title: string;
  about: string;
  /** The files of lib/ that handle it. */
  sources: string[];
  /** Whether each message is also shown as the line that it travels in. */
  isOnFraming?: boolean;
  /** What the notebook holds at the start. */
  notes?: string[];
  /** The revision to show it on, if the chosen one has nothing of it. */
  insteadOf?(revision: Revision): Revision | undefined;
  /** The pages of the spec that define it, by title. */
  spec(revision: Revision): Record<string, string>;
  scene(revision: Revision, signal: AbortSignal): Scene;
}

const canAsk = (revision: Revision): boolean => !revision.lacks.capabilities.includes('elicitation');
const messagesPage = ({ name }: Revision): string => (name === '2024-11-05' ? 'basic/messages' : 'basic');

/** Whichever kind the revision has, with the first request after it. */
const negotiation: Step['scene'] = ({ name, handshake }, signal) => {
  const scene = (handshake ? oldClient : noHandshake)(name, signal);
  return { ...scene, moves: scene.moves.slice(0, 1) };
};

const negotiationPages: Step['spec'] = ({ handshake }): Record<string, string> =>
  handshake ? { Lifecycle: 'basic/lifecycle' } : { Versioning: 'basic/versioning', Discovery: 'server/discover' };

/** Some moves of a scene, after an opening that goes without comment. */
const excerpt =
  (source: typeof oneCall, start: number, end?: number): Step['scene'] =>
  ({ name }, signal) => {
    const scene = source(name, signal);
    return { ...scene, opening: { cues: [] }, moves: scene.moves.slice(start, end) };
  };

/** With no handshake, the first request and response are those of discovery, and say the same of ids. */
const firstMessages: Step['scene'] = ({ name, handshake }, signal) => {
  const scene = oneCall(name, signal);
  const [request, response] = scene.opening.cues.map(({ comment }) => comment);
  const discovery = { cues: [says('server/discover', `${request}`), answers('result', `${response}`)] };
  return { ...scene, opening: handshake ? scene.opening : discovery, moves: [] };
};

const asking: Step['scene'] = (revision, signal) => {
  if (!revision.handshake) return excerpt(askingAgain, 0)(revision, signal);
  const scene = excerpt(slowAndAsking, 1)(revision, signal);
  if (canAsk(revision)) return scene;
  const refusal = answers('isError', `${revision.name} has no elicitation, so the tool cannot ask, and fails.`);
  return { ...scene, moves: scene.moves.map((move) => ({ ...move, cues: [...move.cues.slice(0, 1), refusal] })) };
};

const DETAILS: Omit<Step, 'title' | 'about'>[] = [
  {
    scene: firstMessages,
    isOnFraming: true,
    sources: ['jsonrpc/lines.ts', 'jsonrpc/messages.ts'],
    spec: (revision) => ({ Messages: messagesPage(revision), Transports: 'basic/transports' }),
  },
  {
    scene: excerpt(oneCall, 0, 3),
    sources: ['examples/notes-server.ts', 'server/resource.ts', 'server/prompt.ts'],
    spec: () => ({ Tools: 'server/tools', Resources: 'server/resources', Prompts: 'server/prompts' }),
  },
  {
    scene: excerpt(oneCall, 3, 4),
    sources: ['server/connection.ts', 'server/tool.ts'],
    spec: () => ({ 'Calling tools': 'server/tools#calling-tools' }),
  },
  {
    scene: excerpt(oneCall, 4),
    notes: [NOTE],
    sources: ['jsonrpc/pending.ts'],
    spec: (revision) => ({ Responses: `${messagesPage(revision)}#responses` }),
  },
  {
    scene: negotiation,
    notes: [NOTE],
    insteadOf: ({ handshake }) => (handshake ? undefined : NEWEST_HANDSHAKE),
    sources: ['server/lifecycle.ts'],
    spec: negotiationPages,
  },
  {
    scene: negotiation,
    notes: [NOTE],
    insteadOf: ({ handshake }) => (handshake ? NEWEST : undefined),
    sources: ['client/negotiate.ts'],
    spec: negotiationPages,
  },
  {
    scene: excerpt(noHandshake, 1),
    sources: ['jsonrpc/errors.ts'],
    spec: () => ({ 'Error handling': 'server/tools#error-handling' }),
  },
  {
    scene: excerpt(slowAndAsking, 0, 1),
    sources: ['server/call.ts', 'client/progress.ts'],
    spec({ handshake }) {
      const folder = handshake ? 'basic/utilities' : 'basic/patterns';
      return { Progress: `${folder}/progress`, Cancellation: `${folder}/cancellation` };
    },
  },
  {
    scene: asking,
    insteadOf: (revision) => (canAsk(revision) ? undefined : NEWEST_HANDSHAKE),
    sources: ['server/asking/interactive.ts', 'server/asking/round.ts'],
    spec: (revision): Record<string, string> =>
      canAsk(revision)
        ? { Elicitation: 'client/elicitation', ...(!revision.handshake && { 'Round trips': 'basic/patterns/mrtr' }) }
        : { Capabilities: 'basic/lifecycle#capability-negotiation' },
  },
];

const HEADINGS = [oneCall, oldClient, noHandshake, slowAndAsking]
  .map((sceneOn) => sceneOn(NEWEST.name, new AbortController().signal))
  .flatMap(({ opening, moves }) =>
    [opening, ...moves].flatMap(({ title, about = '' }) => (title ? { title, about } : [])),
  );

/** The steps, in the order of docs/tour.md. */
export const STEPS: readonly Step[] = HEADINGS.map((heading, at) => ({ ...heading, ...DETAILS[at] }) as Step);

/** What the command puts into the page: the library's version, and the text of each file that a step names. */
export interface TourData {
  version: string;
  /** The revision to start on. */
  revision?: string;
  sources: Record<string, string>;
}
