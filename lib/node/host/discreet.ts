// A configured server's process, with its secrets kept out of what is said about it. A program that fails often
// prints its own arguments or environment, and the end of its stderr becomes part of an error.
import { Secrets } from '../../check/secrets.ts';
import type { Transport } from '../../client/transport.ts';
import { ClosedError, messageOf } from '../../jsonrpc/errors.ts';
import { type SpawnOptions, spawnServer } from '../spawn.ts';

/** A line that never ends is passed on in pieces of about this length. */
const LONGEST_HELD = 65_536;

/** As `spawnServer`, but hides the values of `variables` and `env`, and arguments that look like credentials. */
export function spawnDiscreetly(options: SpawnOptions, variables: ReadonlyMap<string, string>): Transport {
  const hide = hiderFor(options, variables);
  let held = '';
  const pass = (length: number) => {
    const text = held.slice(0, length);
    held = held.slice(length);
    if (text) options.onStderr?.(hide(text));
  };
  const transport = spawnServer({
    ...options,
    // By whole lines, since a chunk may end inside a secret.
    onStderr(text) {
      held += text;
      const end = text.lastIndexOf('\n') + 1;
      if (end > 0) pass(held.length - text.length + end);
      else if (held.length > LONGEST_HELD) pass(held.length);
    },
  });
  // The cause is left behind, as Node puts the arguments in it. A long stderr was cut, perhaps inside a secret.
  const hidden = (error: unknown) =>
    new ClosedError(hide(messageOf(error).replace(/(?<=its stderr ended: )(?=[^]{900})\S*/, '…')));
  return {
    ...transport,
    async open(receiver) {
      try {
        await transport.open({ ...receiver, closed: (why) => receiver.closed((method) => hidden(why(method))) });
      } catch (error) {
        throw hidden(error);
      }
    },
    async close() {
      await transport.close();
      pass(held.length);
    },
  };
}

/** Makes a function that takes the secrets of a server out of a text. */
export function hiderFor({ command, args = [], env }: SpawnOptions, variables: ReadonlyMap<string, string>) {
  const secrets = new Secrets();
  const add = (value = '', label = '***') => {
    for (const line of value.split('\n')) secrets.add(line.trim(), label);
  };
  const words = [...command.split(/\s+/), ...args];
  for (const [index, word] of words.entries()) {
    const [, name = '', value] = /^([\w-]+)(?:(?:=|: *)(?:Bearer |Basic )?(.+))?$/s.exec(word) ?? [];
    if (/key|token|secret|passw|auth|credential/i.test(name)) add(value ?? (name[0] === '-' ? words[index + 1] : ''));
    add(/:\/\/[^/:@]*:([^/@]+)@/.exec(word)?.[1]);
    for (const [, found] of word.matchAll(/[?&][\w-]+=([^&]+)/g)) add(found);
  }
  // A whole command line, put in `command` by mistake, is quoted when it is not found.
  add(/\s(-.*)/s.exec(command)?.[1]);
  for (const [name, value] of [...Object.entries(env ?? {}), ...variables]) add(value, `\${${name}}`);
  return (text: string) => secrets.hide(text);
}
