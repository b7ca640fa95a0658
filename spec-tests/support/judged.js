// Holds our side of every conversation that passes through the supports to the checker's rules. Importing this makes
// each test in the file fail if our library breaks a MUST or a SHOULD in it.
import assert from 'node:assert/strict';
import { after, afterEach } from 'node:test';
import { isTooDeep } from '../../dist/check/values.js';
import { Judge, noVerdicts } from '../../dist/check/judge.js';

const verdicts = noVerdicts();
const expected = new Set();
/** Judging waits for the end of the test, so that it changes no timing and no code under test can catch its errors. */
const pending = [];

afterEach(settle);
after(settle);

/** Starts a conversation in which `sides` are our library. The function that it returns takes each event. */
export function judged(sides, revision) {
  let judge;
  let line = 1;
  return (from, text, more) =>
    pending.push(() => {
      judge ??= new Judge({ transcript: 1, revision }, sides, verdicts);
      judge.see({ line: ++line, from, ...carried(text), ...more });
    });
}

/** Says that this test makes our side break these rules. It then fails unless they are broken. */
export function breaksOnPurpose(...ids) {
  for (const id of ids) expected.add(id);
}

/** A client's options, with both sides of its conversation judged. */
export function withJudge(options) {
  const see = judged(['client', 'server']);
  const onWire = (from, text) => {
    see(from, text);
    options.onWire?.(from, text);
  };
  return { ...options, onWire };
}

/** Reports a response as it is read: `chunk` takes each piece of the body's text, and `end` says that it is over. */
export function judgedResponse(see, id, status, headers) {
  const isStream = headers['content-type']?.startsWith('text/event-stream');
  let unread = '';
  let isOver = false;
  if (isStream) see('server', undefined, { http: { id, status, headers } });
  return {
    chunk(text) {
      unread += text;
      if (!isStream) return;
      const blocks = unread.split(/\r?\n\r?\n/);
      unread = blocks.pop();
      for (const block of blocks) {
        const { data, ...sse } = fieldsOf(block);
        const isMessage = (sse.event ?? 'message') === 'message';
        if (data !== undefined || Object.keys(sse).length > 0)
          see('server', (isMessage && data) || undefined, { http: { id, sse } });
      }
    },
    end() {
      if (isOver) return;
      isOver = true;
      const isMessage = !isStream && unread.includes('"jsonrpc"');
      const head = isStream ? {} : { status, headers, ...(unread && !isMessage && { body: unread }) };
      see('server', isMessage ? unread : undefined, { http: { id, ...head, closed: true } });
    },
  };
}

function settle() {
  for (const judge of pending.splice(0)) judge();
  const faults = [];
  for (const verdict of verdicts.values()) {
    const { rule, findings } = verdict;
    if (findings.length > 0 && !expected.delete(rule.id) && rule.level !== 'ADVICE') {
      const [{ side, found, lines }] = findings;
      const quoted = lines.map(({ from, text }) => `\n  ${from}: ${text}`).join('');
      faults.push(`our ${side} broke ${rule.id} (${rule.level}): ${found}${quoted}`);
    }
    Object.assign(verdict, { broken: 0, findings: [] });
  }
  for (const id of expected) faults.push(`${id} was to be broken on purpose, but was not`);
  expected.clear();
  if (faults.length > 0) assert.fail(faults.join('\n'));
}

function carried(raw) {
  if (raw === undefined) return {};
  try {
    const message = JSON.parse(raw);
    return isTooDeep(message) ? { raw } : { message };
  } catch {
    return { raw };
  }
}

function fieldsOf(block) {
  const fields = {};
  for (const [, name, value] of block.matchAll(/^(data|id|event|retry): ?([^\r\n]*)/gm)) {
    if (name === 'data' && 'data' in fields) fields.data += `\n${value}`;
    else fields[name] = name === 'retry' ? Number(value) : value;
  }
  return fields;
}
