// One keep-alive HTTP/1.1 connection to 127.0.0.1, with one request in flight.
// Written on node:net because a node:http client costs more than the fastest servers do.
import net from 'node:net';
import { Refusal } from './protocol.js';

const SILENCE_MS = 20_000;

export class HttpConnection {
  #port;
  #socket;
  #exchange;

  constructor(port) {
    this.#port = port;
  }

  /** `headers` is a string of CRLF-terminated lines. Resolves with `{ status, head, body }`. */
  post(headers, body) {
    if (!this.#socket?.writable) this.#open();
    return new Promise((resolve, reject) => {
      this.#exchange = { resolve, reject, parser: parseResponse() };
      this.#exchange.parser.next();
      this.#socket.write(
        `POST /mcp HTTP/1.1\r\nHost: 127.0.0.1:${this.#port}\r\n${headers}` +
          `Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`,
      );
    });
  }

  close() {
    this.#socket?.destroy();
  }

  #open() {
    const socket = (this.#socket = net.connect({ host: '127.0.0.1', port: this.#port, noDelay: true }));
    const refuse = (reason) => socket === this.#socket && this.#exchange.reject(new Refusal(reason));
    socket.setTimeout(SILENCE_MS, () => socket.destroy(new Error('no answer in time')));
    socket.on('error', (error) => refuse(error.message));
    socket.on('close', () => refuse('connection closed'));
    socket.on('data', (chunk) => {
      try {
        const { done, value } = this.#exchange.parser.next(chunk);
        if (done) this.#exchange.resolve(value);
      } catch (error) {
        this.#exchange.reject(error);
      }
    });
  }
}

/** Fed socket chunks through `next`; returns the response once it is whole. */
function* parseResponse() {
  let buffer = yield;

  function* readUntil(delimiter) {
    let end;
    while ((end = buffer.indexOf(delimiter)) === -1) buffer = Buffer.concat([buffer, yield]);
    const text = buffer.toString('latin1', 0, end);
    buffer = buffer.subarray(end + delimiter.length);
    return text;
  }

  const parts = [];
  function* readBody(length) {
    while (buffer.length < length) {
      parts.push(buffer);
      length -= buffer.length;
      buffer = yield;
    }
    parts.push(buffer.subarray(0, length));
    buffer = buffer.subarray(length);
  }

  const head = yield* readUntil('\r\n\r\n');
  if (/^transfer-encoding: *chunked/im.test(head)) {
    for (let size; size !== 0; ) {
      size = parseInt(yield* readUntil('\r\n'), 16);
      yield* readBody(size);
      yield* readUntil('\r\n');
    }
  } else {
    yield* readBody(Number(/^content-length: *(\d+)/im.exec(head)?.[1] ?? 0));
  }
  return { status: Number(head.slice(9, 12)), head, body: Buffer.concat(parts).toString() };
}
