// How the interop tests get a Debian program on a new machine, against an apt-get that only takes notes.
import assert from 'node:assert/strict';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { debianProgram } from './support/debian.js';
import { scratch } from './support/places.js';

/** Makes a machine whose PATH has only an apt-get, which runs `onInstall` in that folder. */
function machine(t, onInstall, uid = 0) {
  const folder = scratch();
  const script = `#!/bin/sh\ncd '${folder}'\necho "$*" >> calls\ncase "$*" in *' install '*) ${onInstall};; esac\n`;
  writeFileSync(join(folder, 'apt-get'), script, { mode: 0o755 });
  const { PATH } = process.env;
  process.env.PATH = folder;
  t.after(() => (process.env.PATH = PATH));
  t.mock.method(process, 'getuid', () => uid);
  return folder;
}

test('a missing program is installed from its package, once', (t) => {
  const folder = machine(t, ': > widget');
  assert.equal(debianProgram('widget', 'widget-tools'), join(folder, 'widget'));
  assert.equal(debianProgram('widget', 'widget-tools'), join(folder, 'widget'));
  assert.match(readFileSync(join(folder, 'calls'), 'utf8'), /^.* update\n.* install .* widget-tools\n$/);
});

test('the install runs with systemd offline, so that it starts no service', (t) => {
  machine(t, 'echo "$SYSTEMD_OFFLINE" > widget');
  assert.equal(readFileSync(debianProgram('widget'), 'utf8'), '1\n');
});

test('a failed install is reported in the words of apt-get', (t) => {
  machine(t, 'echo no such package >&2; exit 100');
  assert.throws(() => debianProgram('widget'), /needs widget.*apt-get install failed: no such package/);
});

test('a package that lacks the program is named', (t) => {
  machine(t, ':');
  assert.throws(() => debianProgram('widget', 'gadget'), /gadget is installed, but widget is not on the PATH/);
});

test('a user who is not root is told what to install', (t) => {
  const folder = machine(t, ': > widget', 1000);
  assert.throws(() => debianProgram('widget'), /needs widget: install it/);
  assert.equal(existsSync(join(folder, 'calls')), false);
});
