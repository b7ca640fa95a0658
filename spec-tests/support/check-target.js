// A server in memory for the checker to probe, with a place to put faults, and a clock that skips its waits.
import { createServer, prompt, resource, serveText, tool } from 'baremcp/server';

/** Time passes only when nothing else is left to run. */
export function skippingClock() {
  const pending = new Set();
  const tick = () => {
    const [first] = [...pending].sort((one, other) => one.at - other.at);
    if (!first) return;
    pending.delete(first);
    clock.now = first.at;
    first.callback();
  };
  const clock = {
    now: 0,
    setTimeout(callback, ms) {
      const timer = { callback, at: clock.now + ms };
      pending.add(timer);
      setImmediate(tick);
      return timer;
    },
    clearTimeout: (timer) => pending.delete(timer),
  };
  return clock;
}

function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/**
 * `hear(message, line)` sees what the client sends, and swallows it by returning true. `tell(message, request, line)`
 * may change what the server sends, or return `'swallow'`. `line` has `say`, `serve` and `exit`.
 */
export function memoryTarget({ hear, tell, lingers } = {}) {
  const calls = [];
  const input = { type: 'object', properties: { text: { type: 'string' } }, required: ['text'] };
  const run = (name) => () => String(calls.push(name));
  const server = createServer({ name: 'notes', version: '1.0.0', pageSize: 1 }, [
    tool('add', { description: 'Add a note.', input }, run('add')),
    tool('wipe', { description: 'Delete every note.' }, run('wipe')),
    resource('notes://all', { name: 'notes' }, () => 'none'),
    prompt('review', { description: 'Review the notes.' }, () => 'Review them.'),
  ]);
  const target = {
    transport: 'stdio',
    calls,
    dials: 0,
    dial(onEvent) {
      target.dials++;
      let isOver = false;
      const requests = new Map();
      const content = (text) => (JSON.stringify(parsed(text)) !== text ? { raw: text } : { message: parsed(text) });
      const connection = serveText(server, (text) => {
        const message = JSON.parse(text);
        if (tell?.(message, requests.get(message.id) ?? {}, line) !== 'swallow') line.say(message);
      });
      const line = {
        say(what) {
          if (!isOver) onEvent({ from: 'server', ...content(typeof what === 'string' ? what : JSON.stringify(what)) });
        },
        serve: (text) => connection.receive(text),
        exit(status) {
          if (!isOver) onEvent({ from: 'server', end: `exited with status ${status}` });
          return (isOver = true);
        },
      };
      return {
        send(text, sending) {
          const message = parsed(text);
          onEvent({ from: 'client', ...content(text), ...sending });
          if (message?.id !== undefined) requests.set(message.id, message);
          queueMicrotask(() => hear?.(message, line, text) === true || line.serve(text));
        },
        async close() {
          if (!isOver) onEvent({ from: 'client', end: 'closed its output' });
          if (lingers) onEvent({ from: 'client', waited: 2000 });
          else line.exit(0);
          isOver = true;
          connection.close();
        },
      };
    },
  };
  return target;
}
