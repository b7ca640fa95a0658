// The client's half of HTTP+SSE, the transport of 2024-11-05. Everything from the server comes on one stream, whose
// first event says where to post. The connection ends with that stream.
import type { Outgoing, Receiver, Transport } from '../../client/transport.ts';
import { ProtocolError } from '../../jsonrpc/errors.ts';
import { VERSION_HEADER } from '../mirror.ts';
import { isEventStream, readEvents } from './events.ts';
import { type HttpTransportOptions, Remote } from './remote.ts';

/** Reaches a server that is known to speak HTTP+SSE. `httpTransport` finds that out by itself, in two more requests. */
export const sseTransport = (url: string | URL, options: HttpTransportOptions = {}): Transport =>
  new SseTransport(new Remote(url, options));

export class SseTransport implements Transport {
  readonly timers = globalThis;
  readonly #remote: Remote;
  readonly #otherwise: Error | undefined;
  readonly #lifetime = new AbortController();
  #receiver!: Receiver;
  #endpoint?: Promise<URL>;

  /** `otherwise` is the error to give if the server turns out not to speak this transport either. */
  constructor(remote: Remote, otherwise?: Error) {
    this.#remote = remote;
    this.#otherwise = otherwise;
  }

  open(receiver: Receiver): void {
    this.#receiver = receiver;
  }

  async send({ method = 'an answer', revision, text: body }: Outgoing): Promise<void> {
    if (revision?.handshake === false) throw new ProtocolError(`HTTP+SSE cannot carry MCP ${revision.name}`);
    // Opened here, so that the timeout of `initialize` covers it.
    const url = await (this.#endpoint ??= this.#listen());
    const headers = { 'content-type': 'application/json', ...(revision && { [VERSION_HEADER]: revision.name }) };
    // A signal of its own, since `fetch` leaves a listener on the one that it is given.
    const signal = AbortSignal.any([this.#lifetime.signal]);
    const response = await this.#remote.request({ method: 'POST', headers, body, signal }, url);
    if (!response.ok) throw (await this.#remote.refusal(response, method)).error;
    await response.body?.cancel();
  }

  close(): void {
    this.#lifetime.abort();
  }

  async #listen(): Promise<URL> {
    const remote = this.#remote;
    const receiver = this.#receiver;
    const { origin } = remote.url;
    const { signal } = this.#lifetime;
    const response = await remote.request({ method: 'GET', headers: { accept: 'text/event-stream' }, signal });
    if (!response.ok || !isEventStream(response)) {
      const { error } = await remote.refusal(response, 'the GET for an event stream');
      throw error.status === 401 ? error : (this.#otherwise ?? error);
    }
    return new Promise((resolve, reject) => {
      const onEvent = (data: string, type: string) => {
        if (type === 'message') receiver.receive(data);
        if (type !== 'endpoint') return;
        const url = new URL(data.trim(), response.url || remote.url);
        if (url.origin === origin) resolve(url);
        else reject(new ProtocolError(`${origin} wants its messages sent to another origin, ${url.origin}`));
      };
      const end = (cause?: unknown) =>
        receiver.closed((method) =>
          remote.broke(`ended its stream${method ? ` before answering ${method}` : ''}`, cause),
        );
      readEvents(response, {}, receiver.maxMessageBytes, onEvent).then(end, end);
    });
  }
}
