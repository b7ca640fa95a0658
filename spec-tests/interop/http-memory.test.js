// Clients that walk away cost a server nothing lasting. The heap is read after forced collections, with the default
// limits; the client shares the process, so what it keeps counts against the server.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { adapters, call, modern, rawClient, rpc, sample, turn, until } from '../support/raw-http.js';

setFlagsFromString('--expose-gc');
const collect = runInNewContext('gc');

/** As little as 8 bytes a session, or 500 a stream, would be too much. */
const SESSIONS_SLACK = 640_000;
const STREAMS_SLACK = 500_000;

for (const [name, serve] of Object.entries(adapters)) {
  const start = async (t, options) => {
    const made = sample();
    const { send, close } = await serve(made.server, options);
    t.after(close);
    return { ...made, send, ...rawClient(send, { isJudged: false }) };
  };

  test(`${name}: the heap is flat from 20,000 abandoned sessions to 100,000`, async (t) => {
    const { send, server } = await start(t);
    // Nothing is dropped here, and for each `Request` with a signal Node itself keeps weak references in tables.
    const { session } = rawClient((path, init) => send(path, { ...init, signal: undefined }), { isJudged: false });
    const empty = await heap();
    // By now maxSessions has been reached, and the tables have grown to fit.
    await repeat(20_000, session);
    const full = await heap();
    await repeat(80_000, session);
    const last = await heap();
    t.diagnostic(`${megabytes(empty)} at first, ${megabytes(full)} at 20,000, ${megabytes(last)} at 100,000`);
    assert.equal(server.changeListeners.size, 10_000);
    assert.ok(last - full < SESSIONS_SLACK, `grew by ${last - full} bytes`);
  });

  for (const era of ['handshake', 'stateless']) {
    test(`${name}, ${era}: the heap is flat after 1,000 dropped calls and 1,000 dropped listeners`, async (t) => {
      // A small budget, so that the events kept for resumption have filled it before the first reading.
      const { session, post, server, calls } = await start(t, { maxReplayBytes: 65_536 });
      const one = era === 'handshake' && (await session());
      const listen = modern(rpc('subscriptions/listen', { notifications: { toolsListChanged: true } }));
      let id = 0;
      const drop = async (count) => {
        await repeat(count, async () => {
          const waiting = call('wait', {}, ++id);
          for (const sent of one ? [one.post(waiting), one.get()] : [post(...modern(waiting)), post(...listen)]) {
            const stream = await sent;
            assert.equal(stream.status, 200);
            await stream.event();
            stream.drop();
          }
        });
        assert.equal(calls.length, count);
        // After a handshake the calls go on, and their answers find nobody. With none, leaving has cancelled them.
        for (const each of calls.splice(0)) if (one) each.finish('late');
        await until(() => server.inFlight === 0);
        return heap();
      };
      const before = await drop(2000);
      const after = await drop(1000);
      t.diagnostic(`${megabytes(before)} before, ${megabytes(after)} after`);
      assert.equal(server.changeListeners.size, one ? 1 : 0);
      assert.ok(after - before < STREAMS_SLACK, `grew by ${after - before} bytes`);
    });
  }
}

async function repeat(count, work) {
  const worker = async () => {
    while (count-- > 0) await work();
  };
  await Promise.all(Array.from({ length: 16 }, worker));
}

/** Several rounds, since closing sockets and finalizers each let go of more. */
async function heap() {
  for (let round = 0; round < 5; round++) {
    await turn();
    collect();
  }
  return process.memoryUsage().heapUsed;
}

const megabytes = (bytes) => `${(bytes / 1e6).toFixed(2)} MB`;
