// One server of a host, for as long as the host lives: it is started, watched, and started again if it dies.
// Nothing that goes wrong here reaches another server, and no call is ever sent again.
import type { Interest, Subscription } from '../client/changes.ts';
import { type Client, connect } from '../client/client.ts';
import { CapabilityError } from '../client/session.ts';
import { ClosedError, LimitError, RpcError, TimeoutError } from '../jsonrpc/errors.ts';
import { LONGEST_TIMER_MS } from '../jsonrpc/pending.ts';
import type { Change } from '../protocol/types.ts';
import { LISTS, type List, Offer } from './offer.ts';
import { clientOptionsFor, type HostOptions, type ServerEntry } from './options.ts';
import { catalogueOf } from './tools.ts';
import { until } from './until.ts';

/** A server is `restarting` between its death and its return, and `failed` once nothing more will be tried. */
export type ServerState = 'starting' | 'ready' | 'restarting' | 'failed' | 'disabled' | 'closed';

/** A subscription that outlives its connection. */
interface Watch {
  interest: Required<Interest>;
  onChange(change: Change): unknown;
  subscription?: Subscription;
}

/** The longest wait before a restart. A server that has run for this long starts again from the shortest. */
const STEADY_MS = 30_000;

export class Member {
  readonly name: string;
  readonly entry: ServerEntry;
  state: ServerState = 'starting';
  error?: Error;
  client?: Client;
  /** What it offered last, which may be from before it died. */
  offer?: Offer;
  readonly #options: HostOptions;
  readonly #watches = new Set<Watch>();
  /** Each ends a pause early. */
  readonly #wakers = new Set<() => void>();
  #life = new AbortController();
  #running?: Promise<void>;
  #lose?: (reason: Error) => void;

  constructor(name: string, entry: ServerEntry, options: HostOptions) {
    this.name = name;
    this.entry = entry;
    this.#options = options;
  }

  /** Ends an earlier life, if there is one. Resolves when the server is ready or has failed. */
  start(): Promise<void> {
    this.#stop(`server "${this.name}" was restarted`);
    const { signal } = (this.#life = new AbortController());
    const earlier = this.#running;
    return new Promise((settle) => {
      this.#running = (async () => {
        await earlier;
        if (!this.entry.disabled) await this.#live(signal, settle);
        settle();
      })();
      this.#become(this.entry.disabled ? 'disabled' : 'starting');
    });
  }

  async close(): Promise<void> {
    this.#stop('the host was closed');
    this.#become('closed');
    await this.#running;
  }

  /** The client, or else an error that says why there is none. */
  ready(): Client {
    if (this.state === 'ready' && this.client) return this.client;
    const reason = this.error ? `: ${this.error.message}` : '';
    throw new ClosedError(`server "${this.name}" is not ready (${this.state})${reason}`, { cause: this.error });
  }

  /** Resolves to a function that ends the subscription. */
  async subscribe(uri: string, onChange: Watch['onChange']): Promise<() => Promise<void>> {
    const watch: Watch = { interest: { lists: [], uris: [uri] }, onChange };
    const stop = async () => {
      this.#watches.delete(watch);
      await watch.subscription?.close();
    };
    const client = this.ready();
    this.#watches.add(watch);
    await this.#follow(client, watch).catch((error: unknown) => stop().then(() => Promise.reject(error)));
    return stop;
  }

  /** A server whose tools can no longer be listed is of no use as it is, so it is started again. */
  async refresh(list: List, offer = this.offer): Promise<void> {
    const lose = this.#lose;
    await offer?.refresh(list).catch((error: Error) => (list === 'tools' ? lose?.(error) : this.#report(error)));
    if (this.state === 'ready') this.#changed();
  }

  async #live(life: AbortSignal, settle: () => void): Promise<void> {
    const { restartMs = 500, maxRestarts = 10 } = this.#options;
    for (let restarts = 0, hasRun = false; !life.aborted; restarts++) {
      let readyAt = Infinity;
      const reason = await this.#runOnce(life, () => {
        [hasRun, readyAt] = [true, Date.now()];
        settle();
      });
      if (Date.now() - readyAt >= STEADY_MS) restarts = 0;
      const isOver = !hasRun || restarts >= maxRestarts;
      const last = () => new LimitError(`${reason.message}; given up after maxRestarts (${maxRestarts})`);
      if (!life.aborted) this.#become(isOver ? 'failed' : 'restarting', isOver && hasRun ? last() : reason);
      settle();
      const { client } = this;
      this.client = undefined;
      await client?.close().catch((error: unknown) => this.#report(error));
      if (isOver || life.aborted) return;
      await this.#pause(Math.min(restartMs * 2 ** restarts, STEADY_MS));
    }
  }

  /** Resolves to the reason why this connection ended, or never began. */
  async #runOnce(life: AbortSignal, onReady: () => void): Promise<Error> {
    const { startMs = 30_000 } = this.#options;
    const starting = new AbortController();
    const late = new TimeoutError(`server "${this.name}" was not ready within ${startMs} ms (startMs)`);
    const timer = setTimeout(() => starting.abort(late), Math.min(startMs, LONGEST_TIMER_MS));
    const lost = new Promise<Error>((resolve) => (this.#lose = resolve));
    const stop = () => {
      starting.abort(life.reason);
      this.#lose?.(life.reason);
    };
    life.addEventListener('abort', stop);
    const earlier = [...this.#watches];
    try {
      const client = await this.#connect(starting.signal).finally(() => clearTimeout(timer));
      if (life.aborted) return life.reason;
      this.#become('ready');
      onReady();
      for (const watch of earlier) this.#guard(() => this.#renew(client, watch));
      return await Promise.race([client.closed, lost]);
    } catch (error) {
      return error instanceof Error ? error : new Error(String(error));
    } finally {
      life.removeEventListener('abort', stop);
      for (const watch of this.#watches) if (watch.interest.uris.length === 0) this.#watches.delete(watch);
    }
  }

  async #connect(signal: AbortSignal): Promise<Client> {
    const { name, entry } = this;
    const options = { ...clientOptionsFor(name, this.#options), signal };
    const transport = await until(signal, entry.transport());
    const connecting = connect(transport, options);
    const client = await until(signal, connecting).catch(async (error: unknown) => {
      // `connect` heeds its signal only once the transport is open, which may be never.
      connecting.then((late) => late.close()).catch(() => {});
      if (signal.aborted) await transport.close();
      throw error;
    });
    this.client = client;
    const offer = new Offer(client, (tools) => catalogueOf(name, tools, entry, this.#options.pins));
    const lists = LISTS.filter((list) => client.capabilities[list]?.listChanged === true);
    const watch: Watch = {
      interest: { lists, uris: [] },
      onChange: ({ list }) => list && this.refresh(list, offer),
    };
    this.#watches.add(watch);
    // Listening comes first, so that no change falls between the listing and it. Only the tools are vital.
    const report = (error: unknown) => this.#report(error);
    if (lists.length > 0) await this.#follow(client, watch, signal).catch(report);
    const others = [offer.refresh('resources', signal).catch(report), offer.refresh('prompts', signal).catch(report)];
    await Promise.all([until(signal, offer.refresh('tools', signal)), ...others]);
    this.offer = offer;
    return client;
  }

  /** A subscription can end while its connection goes on, as when one replica of many goes away. */
  async #follow(client: Client, watch: Watch, signal?: AbortSignal): Promise<void> {
    const subscription = await client.subscribe(watch.interest, (change) => watch.onChange(change), { signal });
    watch.subscription = subscription;
    this.#guard(async () => {
      if (!(await subscription.closed) || this.client !== client) return;
      await this.#pause(this.#options.restartMs ?? 500);
      await this.#renew(client, watch);
    });
  }

  /** Whatever was watched may have changed while nobody listened. */
  async #renew(client: Client, watch: Watch): Promise<void> {
    if (this.client !== client || !this.#watches.has(watch)) return;
    try {
      await this.#follow(client, watch);
    } catch (error) {
      if (error instanceof RpcError || error instanceof CapabilityError) throw error;
      return this.client === client ? this.#lose?.(error as Error) : undefined;
    }
    if (!this.#watches.has(watch)) return watch.subscription?.close();
    const { lists, uris } = watch.interest;
    for (const change of [...lists.map((list) => ({ list })), ...uris.map((uri) => ({ uri }))]) {
      this.#guard(() => watch.onChange(change));
    }
  }

  #become(state: ServerState, error?: Error): void {
    this.state = state;
    this.error = error;
    if (error) this.#report(error);
    this.#changed();
  }

  #changed(): void {
    this.#guard(() => this.#options.onChange?.(this.name));
  }

  #stop(reason: string): void {
    this.#life.abort(new ClosedError(reason));
    for (const wake of this.#wakers) wake();
  }

  /** Resolves after `ms`, or as soon as this life ends. */
  async #pause(ms: number): Promise<void> {
    if (this.#life.signal.aborted) return;
    await new Promise<void>((resolve) => {
      const wake = () => {
        clearTimeout(timer);
        this.#wakers.delete(wake);
        resolve();
      };
      const timer = setTimeout(wake, ms);
      this.#wakers.add(wake);
    });
  }

  #guard(work: () => unknown): void {
    new Promise((resolve) => resolve(work())).catch((error: unknown) => this.#report(error));
  }

  #report(error: unknown): void {
    try {
      if (!this.#life.signal.aborted) this.#options.onError?.(error as Error, this.name);
    } catch {
      // There is nowhere left to report to.
    }
  }
}
