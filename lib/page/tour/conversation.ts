// The library's own client and server, joined in memory. Each line between them passes the checker on its way, and
// the reader may add lines of their own on the client's side. Nothing here touches the page.
import { type Finding, Judge } from '../../check/judge.ts';
import { contentOf } from '../../check/record.ts';
import type { RuleInfo } from '../../check/rule.ts';
import type { Side, TranscriptEvent } from '../../check/transcript.ts';
import { connect } from '../../client/client.ts';
import type { ClientOptions } from '../../client/options.ts';
import { textTransport } from '../../client/transport.ts';
import { notesServer } from '../../examples/notes-server.ts';
import { RpcError } from '../../jsonrpc/errors.ts';
import type { Revision } from '../../protocol/revisions.ts';
import { serveText, type TextConnection } from '../../server/text.ts';
import { type Cue, isCued } from './cues.ts';
import type { Scene } from './scenes.ts';
import { kettleServer, notebookInMemory } from './servers.ts';
import type { Step } from './steps.ts';

/** A line that has crossed. */
export interface Line {
  event: TranscriptEvent;
  text: string;
  /** The tour's cue for it, if it is a line that the tour explains. */
  cue?: Cue;
  /** The rules that it broke. A fault that has shown many times has no finding of its own. */
  broken: { rule: RuleInfo; finding?: Finding }[];
}

/** Whoever follows a conversation. */
export interface Reader {
  onLine(line: Line): void;
  elicit: NonNullable<ClientOptions['elicit']>;
}

/** One step of the tour, on one revision and a new server. */
export class LiveConversation {
  readonly #closing = new AbortController();
  readonly #transport = textTransport((text) => this.#cross('client', text));
  readonly #judge = new Judge({ transcript: 1 });
  readonly #server: TextConnection;
  readonly #scene: Scene;
  readonly #reader: Reader;
  #cues: Cue[] = [];
  #lines = 0;

  constructor(step: Step, revision: Revision, reader: Reader) {
    this.#scene = step.scene(revision, this.#closing.signal);
    this.#reader = reader;
    const server = this.#scene.server === 'notes' ? notesServer(notebookInMemory(step.notes ?? [])) : kettleServer();
    this.#server = serveText(server, (text) => this.#cross('server', text));
  }

  /** Has the client connect and make the moves of the step. The connection stays open afterwards. */
  async play(version: string): Promise<void> {
    const { server, revision, opening, moves } = this.#scene;
    this.#cues = [...opening.cues];
    const client = await connect(this.#transport, {
      name: 'baremcp',
      version,
      revision,
      elicit: server === 'kettle' ? this.#reader.elicit : undefined,
      // The answer to a line of the reader's is one that the client did not ask for.
      onError: () => {},
    });
    for (const move of moves) {
      this.#cues = [...move.cues];
      await move.act(client).catch((error: unknown) => {
        if (!(error instanceof RpcError || this.#closing.signal.aborted)) throw error;
      });
    }
  }

  /** Sends any text as the client, on one line. */
  send(text: string): void {
    this.#cross('client', text.trim().replace(/\s*\n\s*/g, ' '), false);
  }

  /** Ends the calls in flight. The reader hears no more. */
  close(): void {
    this.#closing.abort();
    this.#server.close();
    this.#transport.close();
  }

  #cross(from: Side, text: string, isScripted = true): void {
    if (this.#closing.signal.aborted) return;
    const event = { line: ++this.#lines, from, ...contentOf(text) };
    const [next] = this.#cues;
    const cue = isScripted && next && isCued(next, from, text) ? this.#cues.shift() : undefined;
    // The script's next comment must not land on the answer to a line of the reader's.
    if (!isScripted) this.#cues = [];
    this.#reader.onLine({ event, text, cue, broken: this.#rulesBrokenBy(event) });
    // As on a real channel, a line arrives only after its sender has finished writing.
    queueMicrotask(() => (from === 'client' ? this.#server : this.#transport).receive(text));
  }

  #rulesBrokenBy(event: TranscriptEvent): Line['broken'] {
    const verdicts = [...this.#judge.verdicts.values()];
    const before = verdicts.map(({ broken, findings }) => ({ broken, listed: findings.length }));
    this.#judge.see(event);
    return verdicts.flatMap(({ rule, broken, findings }, at) =>
      broken === before[at]?.broken ? [] : { rule, finding: findings[before[at]?.listed ?? 0] },
    );
  }
}
