// The command's forms on a real terminal, which Node cannot make and Python can.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { python } from './support/conda.js';
import { inInterop, inRoot, official, run } from './support/places.js';

const ASKING = ['--', process.execPath, inRoot('spec-tests/support/asking-server.js')];

async function type(steps, ...args) {
  const command = [process.execPath, inRoot('dist/cli/main.js'), 'call', ...args];
  const env = { PATH: process.env.PATH, TERM: 'xterm' };
  return JSON.parse(await run(python(), [inInterop('peers/typist.py'), JSON.stringify(steps), ...command], { env }));
}

void describe('at a terminal', { concurrency: 3 }, () => {
  for (const revision of ['2025-11-25', '2026-07-28']) {
    for (const { about, keys, seconds = 0, expected } of [
      { about: 'a slow answer outlasts --timeout', keys: 'Zoëx\x7f\ry\r', seconds: 3.2, expected: [0, 'Hello, Zoë\n'] },
      { about: 'Ctrl-D cancels the form', keys: '\x04', expected: [0, 'cancel\n'] },
      { about: 'Ctrl-C ends the command', keys: 'Zo\x03', expected: [130, ''] },
    ]) {
      test(`${about} on ${revision}`, async () => {
        const args = ['greet', '--timeout', '3000', '--revision', revision, ...ASKING];
        const { status, stdout, screen } = await type([['> ', seconds, keys]], ...args);
        assert.deepEqual([status, stdout], expected, screen);
        assert.doesNotMatch(screen.slice(screen.indexOf('> '), screen.indexOf('Send?')), /greet \(\d+ s\)/);
      });
    }
  }

  test('the form of the everything server is filled in', async () => {
    const lines = [
      'Zoë',
      'y',
      '',
      'me',
      'me@example.com',
      '',
      '2000-01-31',
      '101',
      '7',
      '',
      '2',
      '2,3',
      '3',
      '',
      'dogs',
      'y',
    ];
    const server = ['--', process.execPath, official('server-everything/dist/index.js')];
    const { stdout } = await type([['> ', 0, `${lines.join('\r')}\r`]], 'trigger-elicitation-request', ...server);
    assert.deepEqual(JSON.parse(stdout.split('Raw result:')[1]).content, {
      name: 'Zoë',
      check: true,
      firstLine: 'It was a dark and stormy night.',
      email: 'me@example.com',
      birthdate: '2000-01-31',
      integer: 7,
      number: 3.14,
      untitledSingleSelectEnum: 'Rachel',
      untitledMultipleSelectEnum: ['Piano', 'Violin'],
      titledSingleSelectEnum: 'hero-3',
      titledMultipleSelectEnum: ['fish-1'],
      legacyTitledEnum: 'pet-2',
    });
  });
});
