// A raw stdio client. Calls made while handling one chunk of answers leave in one write.
import { INITIALIZE, INITIALIZED, Refusal, STATELESS } from './protocol.js';
import { excerpt, negotiatedRevision, toolCall, verifyText } from './protocol.js';
import { startServer } from './server-process.js';

const SILENCE_MS = 20_000;

export async function connectStdio(subject, revision) {
  const server = startServer(subject);
  const { stdin, stdout } = server.child;
  const pending = new Map();
  let nextId = 1;
  let partial = '';
  let output = '';
  let failure;

  function fail(error) {
    failure ??= error;
    for (const { reject } of pending.values()) reject(failure);
    pending.clear();
  }
  const watchdog = setTimeout(() => pending.size > 0 && fail(new Refusal('no answer in time')), SILENCE_MS);
  void server.exited.then((reason) => {
    clearTimeout(watchdog);
    fail(new Refusal(reason));
  });

  function flush() {
    stdin.write(output);
    output = '';
    watchdog.refresh();
  }

  function send(json) {
    if (!output) process.nextTick(flush);
    output += `${json}\n`;
  }

  function request(id, json) {
    return new Promise((resolve, reject) => {
      if (failure) return reject(failure);
      pending.set(id, { resolve, reject });
      send(json);
    });
  }

  function receive(message) {
    if (message.method) return;
    const call = pending.get(message.id);
    if (!call) {
      throw message.error ? new Refusal(excerpt(message)) : new Error(`answer to no request: ${excerpt(message)}`);
    }
    pending.delete(message.id);
    call.resolve(message);
  }

  stdout.setEncoding('utf8').on('data', (chunk) => {
    try {
      let start = 0;
      for (let end; (end = chunk.indexOf('\n', start)) !== -1; start = end + 1) {
        receive(JSON.parse(partial + chunk.slice(start, end)));
        partial = '';
      }
      partial += chunk.slice(start);
    } catch (error) {
      fail(error);
    }
  });

  if (revision !== STATELESS) {
    revision = negotiatedRevision(await request(0, INITIALIZE));
    send(INITIALIZED);
  }

  return {
    server,
    close: () => server.stop(),
    async call(name, args, expected) {
      const id = nextId++;
      verifyText(revision, await request(id, toolCall(revision, id, name, args)), expected);
    },
  };
}
