// The prober: a client that can send anything, legal or not. It makes traffic and passes each event to the judge, and
// judges nothing itself. The probes that use it are in probes/.
import { now } from '../../jsonrpc/clock.ts';
import { METHOD_NOT_FOUND, messageOf } from '../../jsonrpc/errors.ts';
import type { JsonObject } from '../../jsonrpc/messages.ts';
import type { Signal, Timers } from '../../jsonrpc/platform.ts';
import { META_CAPABILITIES, META_CLIENT, META_VERSION, type Revision } from '../../protocol/revisions.ts';
import { CheckRedactor } from '../check-redactor.ts';
import type { Sha256 } from '../conversation.ts';
import { Judge, type Verdicts } from '../judge.ts';
import { SESSION_HEADER } from '../rules/views/http.ts';
import type { TranscriptEvent } from '../transcript.ts';
import { dig, member } from '../values.ts';
import { Waiter } from '../waiter.ts';
import type { WireSendOptions, Target, Wire, WireEvent } from '../wire.ts';
import { isSettled, ProbeTracker, type Sent } from './probe-tracker.ts';
import { AdaptiveTimeout } from './adaptive-timeout.ts';

/** How a live server is checked. */
export interface ProbeOptions {
  /** `globalThis` will do. */
  timers: Timers;
  /** How long to wait for the answer to a legal request. Default: 60,000 for a start or a tool, else 30,000. */
  timeoutMs?: number;
  /** How many legal requests may go unanswered before the check stops. Default: 6. */
  maxSilences?: number;
  /** The least wait for what may never come, once a later request has its answer. Default: 1,000. */
  quietMs?: number;
  /** Which of the server's tools may be called: all, or those named. Default: none. */
  callTools?: boolean | readonly string[];
  /** Whether the tools that the server marks `readOnlyHint` may be called too. Nothing verifies that mark. */
  callReadOnly?: boolean;
  /** Whether every listed resource, prompt and template is tried, and not only the first three of each. */
  readAll?: boolean;
  /** How many pages of a list are followed. Default: 100. */
  maxPages?: number;
  /** Lets the digests of skills be checked. */
  sha256?: Sha256;
  /** Credentials to keep out of the report and the events, besides those that the target knows of. */
  secrets?: readonly string[];
  /** Gets every event, without secrets. Lines are counted from 2 on each connection, as in a transcript of it. */
  onEvent?: (event: TranscriptEvent) => void;
  signal?: Signal;
}

/** Some traffic to try on each revision that a server claims. It is given an open connection. */
export type Probe = (prober: Prober) => Promise<void>;

const CLIENT = { name: 'baremcp-check', version: '1' };

/** Knows every credential of a live check. */
export const redactorOf = (target: Target, { secrets = [] }: Pick<ProbeOptions, 'secrets'>): CheckRedactor =>
  new CheckRedactor([...(target.secrets?.() ?? []), ...secrets]);

/** Probes a server on one revision, over one connection at a time. */
export class Prober {
  readonly target: Target;
  readonly revision: Revision;
  readonly options: ProbeOptions;
  /** The result of `initialize` or `server/discover`. */
  greeting: JsonObject = {};
  /** What the server has listed, by the member that holds it: `tools`, `resourceTemplates` and so on. */
  readonly listed: Record<string, JsonObject[] | undefined> = {};
  /** What could not be tried, and why. */
  readonly notes = new Set<string>();
  /** What would let a rule be tried, by its id. See `couldNotTry`. */
  readonly needs = new Map<string, string>();
  /** How the connection ended, if it has. */
  gone?: string;
  readonly tracker = new ProbeTracker((text) => this.#wire?.send(text));
  /** Whether the server ended, and then could not be greeted again. */
  isLost = false;
  readonly #verdicts: Verdicts;
  readonly #timeout: AdaptiveTimeout;
  readonly #redactor: CheckRedactor;
  readonly #waiter = new Waiter();
  #wire?: Wire;
  #judge?: Judge;
  /** The events that `tentatively` is keeping from the judge. */
  #held?: TranscriptEvent[];
  #line = 1;
  #lastId = 100;
  #slowestMs = 0;
  #declared: JsonObject = {};
  /** Whether a request on this connection has gone unanswered, or the server has forgotten its session. */
  #isStuck = false;
  #hasSession = false;

  constructor(
    target: Target,
    revision: Revision,
    verdicts: Verdicts,
    options: ProbeOptions,
    timeout = new AdaptiveTimeout(),
  ) {
    this.#timeout = timeout;
    this.#redactor = redactorOf(target, options);
    [this.target, this.revision, this.#verdicts, this.options] = [target, revision, verdicts, options];
  }

  /** Says that these rules apply but were not tried, and what would let them be: `allow calls, with --call-tools`. */
  couldNotTry(ruleIds: readonly string[], needs: string): void {
    for (const id of ruleIds) this.needs.set(id, needs);
  }

  get timeoutMs(): number {
    return this.options.timeoutMs ?? 60_000;
  }

  /** Whether so much has gone unanswered that nothing more is tried. */
  get hasGivenUp(): boolean {
    return this.#timeout.silences >= (this.options.maxSilences ?? 6);
  }

  /** How long silence must last to count. It grows with the slowest answer, so a slow server is given longer. */
  get quietMs(): number {
    return Math.min(this.timeoutMs, Math.max(this.options.quietMs ?? 1000, 5 * this.#slowestMs));
  }

  get wire(): Wire | undefined {
    return this.#wire;
  }

  /** What the server has declared at a path in its capabilities. */
  offers(...path: string[]): boolean {
    return !!path.reduce(member, this.greeting.capabilities);
  }

  /** Starts a new connection, with a judge of its own, and sends nothing. */
  async dial(): Promise<void> {
    await this.close();
    if (this.options.signal?.aborted) throw this.options.signal.reason;
    const judge = new Judge({ transcript: 1 }, ['server'], this.#verdicts, this.options.sha256, this.#redactor);
    this.#judge = judge;
    [this.gone, this.#line, this.#isStuck] = [undefined, 1, false];
    this.tracker.clear();
    try {
      this.#wire = await this.target.dial((event) => judge === this.#judge && this.observe(event));
    } catch (error) {
      // A server that cannot start is named by its command line. The cause is left out, since it has that too.
      const message = this.#redactor.text(messageOf(error));
      throw message === messageOf(error) ? error : new Error(message);
    }
  }

  /** Starts a new connection and greets the server. Resolves to whether it speaks this revision. */
  async open(capabilities: JsonObject = {}): Promise<boolean> {
    await this.dial();
    const { name, handshake } = this.revision;
    this.#declared = capabilities;
    const greeting = this.send(handshake ? this.initialize(name, capabilities) : this.message('server/discover'));
    await this.expect(() => isSettled(greeting), this.#timeout.limit(this.options.timeoutMs, true));
    this.greeting = greeting.result ?? {};
    this.#hasSession = greeting.response?.http?.headers?.[SESSION_HEADER] !== undefined;
    const { protocolVersion, supportedVersions } = this.greeting;
    if (!handshake) return Array.isArray(supportedVersions) && supportedVersions.includes(name);
    if (protocolVersion === name) await this.notify('notifications/initialized');
    return protocolVersion === name;
  }

  /** Opens a new connection if this one has ended or is stuck. Resolves to whether there is one. */
  async ready(capabilities?: JsonObject): Promise<boolean> {
    if (this.hasGivenUp) return false;
    if (!this.isLost && (this.gone || this.#isStuck)) this.isLost = !(await this.open(capabilities));
    return !this.isLost;
  }

  async close(): Promise<void> {
    const wire = this.#wire;
    this.#wire = undefined;
    await wire?.close();
    [this.gone, this.#judge] = [this.gone ?? 'was closed', undefined];
  }

  /** An `initialize` that asks for a version. */
  initialize(protocolVersion: string, capabilities: JsonObject = {}): JsonObject {
    const params = { protocolVersion, capabilities, clientInfo: CLIENT };
    return { jsonrpc: '2.0', id: ++this.#lastId, method: 'initialize', params };
  }

  /** A request with a new id, and the `_meta` that the revision calls for beneath any that is given. */
  message(method: string, params?: JsonObject): JsonObject {
    const meta = { [META_VERSION]: this.revision.name, [META_CAPABILITIES]: this.#declared, [META_CLIENT]: CLIENT };
    const whole = this.revision.handshake ? params : { ...params, _meta: { ...meta, ...(params?._meta as object) } };
    return { jsonrpc: '2.0', id: ++this.#lastId, method, params: whole };
  }

  /** A cheap request that every server must answer. Its answer shows that the server has read what was sent before. */
  trivialRequest(): JsonObject {
    return this.message(this.revision.handshake ? 'ping' : 'server/discover');
  }

  /** Sends a text as it is, or anything else as JSON, and does not wait. */
  send(what: unknown, sending?: WireSendOptions): Sent {
    const text = what === undefined || typeof what === 'string' ? what : JSON.stringify(what);
    return this.tracker.track(text, () => (this.gone ? undefined : this.#wire?.send(text, sending)));
  }

  /** Sends what must be answered, and waits for that. */
  async ask(what: unknown, sending?: WireSendOptions): Promise<Sent> {
    const started = now(this.options.timers);
    if (this.#isStuck) return { owed: 1 };
    const isWork = member(what, 'method') === 'tools/call' && !sending?.madeUp;
    const sent = this.send(what, sending);
    if (await this.expect(() => isSettled(sent), isWork ? this.timeoutMs : undefined))
      this.#slowestMs = Math.max(this.#slowestMs, now(this.options.timers) - started);
    else this.#isStuck = true;
    if (sending || member(what, 'method') !== 'ping' || !this.#isSessionLost(sent)) return sent;
    // A server may end a session at any time. All that followed in it would be refused, and so never be judged.
    this.notes.add(`on ${this.revision.name}, the server ended a session, and the check went on in a new one`);
    this.#isStuck = true;
    return { owed: 1 };
  }

  /** A server that only lacks the method may say that with a 404 too. */
  #isSessionLost({ response, answer }: Sent): boolean {
    return this.#hasSession && response?.http?.status === 404 && dig(answer, 'error', 'code') !== METHOD_NOT_FOUND;
  }

  /** Resolves to the result, or to nothing after an error, silence or a crash. It reconnects first if it must. */
  async request(method: string, params?: JsonObject, sending?: WireSendOptions): Promise<JsonObject | undefined> {
    if (!(await this.ready(this.#declared))) return undefined;
    return (await this.ask(this.message(method, params), sending)).result;
  }

  /** Over HTTP it waits for the response, or what is sent next could overtake it. */
  async notify(method: string, params?: JsonObject, sending?: WireSendOptions): Promise<void> {
    const sent = this.send({ jsonrpc: '2.0', method, params }, sending);
    if (sent.exchange !== undefined) await this.expect(() => !!(sent.response ?? sent.closed));
  }

  /** Waits for what must come, and tells the judge if it does not. */
  async expect(condition: () => boolean, ms = this.#timeout.limit(this.options.timeoutMs, false)): Promise<boolean> {
    const started = now(this.options.timers);
    const came = await this.until(condition, this.hasGivenUp ? 0 : ms);
    if (came) this.#timeout.noteAnswer(now(this.options.timers) - started);
    else if (!this.gone && !this.hasGivenUp) {
      this.giveUp(ms);
      this.#timeout.noteTimeout({ wasOwed: true });
    }
    return came;
  }

  /** Waits as long as `expect`, but does not tell the judge. Resolves to the time that it waited, if it timed out. */
  async allow(condition: () => boolean): Promise<number | undefined> {
    const ms = this.#timeout.limit(this.options.timeoutMs, false);
    if (await this.until(condition, ms)) return undefined;
    if (!this.gone) this.#timeout.noteTimeout({ wasOwed: false });
    return ms;
  }

  /** Tells the judge that whatever is still owed has been awaited for long enough. */
  giveUp(waited: number): void {
    if (!this.gone) this.observe({ from: 'client', waited });
  }

  /** Resolves to whether a condition came true before the time was up or the connection ended. */
  async until(condition: () => boolean, ms: number): Promise<boolean> {
    const { timers, signal } = this.options;
    await this.#waiter.until(() => !!this.gone || condition(), ms, timers, signal);
    return condition();
  }

  /** Keeps some traffic from the judge until it is over. If it resolves to false, the connection is judged no more. */
  async tentatively(work: () => Promise<boolean>): Promise<boolean> {
    const held: TranscriptEvent[] = (this.#held = []);
    const isClear = await work().finally(() => (this.#held = undefined));
    if (isClear) for (const event of held) this.#judge?.see(event);
    else [this.#judge, this.gone] = [undefined, 'was set aside'];
    return isClear;
  }

  /** Takes an event of the wire's, or one that a probe has learnt of in another way. */
  observe(heard: WireEvent): void {
    const event = { ...heard, line: ++this.#line };
    const { from, end } = event;
    this.options.onEvent?.(this.#redactor.event(event));
    if (this.#held && this.#held.length < 10_000) this.#held.push(event);
    else if (!this.#held) this.#judge?.see(event);
    if (end && this.#wire && this.tracker.hasSpoken) this.notes.add(`on ${this.revision.name}, the ${from} ${end}`);
    this.gone ??= end;
    if (from === 'server') this.tracker.hear(event);
    this.#waiter.wake();
  }
}
