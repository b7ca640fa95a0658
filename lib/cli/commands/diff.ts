// `baremcp diff`: what changed between two listings, or from one to a live target, and whether it breaks a caller.
import { readFile } from 'node:fs/promises';
import { SEVERITIES } from '../../check/diff/change.ts';
import { compareSurfaces, type SurfaceChange } from '../../check/diff/compare.ts';
import { type Surface, surfaceOf } from '../../check/diff/surface.ts';
import { withDepthCut } from '../../check/values.ts';
import { messageOf } from '../../jsonrpc/errors.ts';
import { type Command, type Invocation, UsageError } from '../command.ts';
import { withHost } from '../config.ts';
import { fileError } from '../file-error.ts';
import { oneLine, out, printJson } from '../terminal.ts';
import { withClient } from '../with-client.ts';
import { hostListingOf, listingOf } from './list.ts';

export const diffCommand: Command = {
  name: 'diff',
  usage: 'OLD.json NEW.json|TARGET',
  about: 'compare two listings from list --json; fail if a change breaks callers',
  operands: [1, 2],
  takesTarget: true,
  flags: { strict: { about: 'also fail where it cannot tell' } },

  async run(invocation) {
    const {
      operands: [older = '', newer],
      flags,
      commandLine,
    } = invocation;
    const hasTarget = !!(commandLine ?? flags.url ?? flags.config);
    if (hasTarget === (newer !== undefined))
      throw new UsageError('give OLD.json, and then either NEW.json or a target');
    const before = await surfaceIn(older);
    const after = newer === undefined ? await liveSurface(invocation) : await surfaceIn(newer);
    const changes = compareSurfaces(...onlyChosen(invocation, before, after));
    const counts = Object.fromEntries(
      SEVERITIES.map((name) => [name, changes.filter(({ severity }) => severity === name).length]),
    );
    const ok = counts.breaking === 0 && !(flags.strict && counts.unknown);
    if (invocation.json) printJson({ ok, counts, changes });
    else showChanges(changes, ok);
    return ok;
  },
};

const SECTIONS = {
  breaking: { title: 'Breaking', counted: 'breaking', style: 'red' },
  unknown: { title: 'Cannot tell', counted: 'uncertain', style: 'yellow' },
  compatible: { title: 'Compatible', counted: 'compatible', style: 'green' },
  wording: { title: 'Wording', counted: 'in wording', style: 'dim' },
} as const;

function showChanges(changes: SurfaceChange[], ok: boolean): void {
  const sections = SEVERITIES.map((name) => ({
    ...SECTIONS[name],
    own: changes.filter(({ severity }) => severity === name),
  })).filter(({ own }) => own.length > 0);
  const tally = sections.map(({ own, counted }) => `${own.length} ${counted}`).join(', ');
  out.line(
    out.paint(
      ok ? 'green' : 'red',
      tally ? `${changes.length} change${changes.length === 1 ? '' : 's'}: ${tally}` : 'no changes',
    ),
  );
  for (const { title, style, own } of sections) {
    out.line(`\n${out.paint(style, title)}`);
    for (const { server, kind, name, path, message } of own) {
      const subject = [server === undefined ? '' : `[${server}]`, kind, name].filter(Boolean).join(' ');
      out.line(`  ${oneLine(`${subject}: ${path && `${path}: `}${message}`)}`);
    }
  }
}

/** `--server` also picks from a file that lists a whole config. */
function onlyChosen({ flags }: Invocation, before: Surface, after: Surface): [Surface, Surface] {
  const [name, ...others] = (flags.server ?? []) as string[];
  if (name === undefined) return [before, after];
  if (others.length > 0) throw new UsageError('give at most one --server');
  if (!before.has(name) && !after.has(name)) throw new UsageError(`neither side has a server "${name}"`);
  const pick = (surface: Surface) => new Map([...surface].filter(([server = name]) => server === name));
  return [pick(before), pick(after)];
}

async function liveSurface(invocation: Invocation): Promise<Surface> {
  const { flags, signal } = invocation;
  const listing = flags.config
    ? await withHost(invocation, hostListingOf, { quiet: true })
    : await withClient({ ...invocation, flags: { ...flags, server: undefined } }, async (client) => {
        const { listing, isWhole } = await listingOf(client, { signal });
        if (!isWhole) throw new Error('the server could not be listed in full, so nothing was compared');
        return listing;
      });
  // As a file would have it.
  return surfaceOf(JSON.parse(JSON.stringify(listing)));
}

async function surfaceIn(file: string): Promise<Surface> {
  try {
    const bytes = await readFile(file);
    // Windows PowerShell saves UTF-16. The decoder drops a byte order mark.
    const encoding = bytes[0] === 0xff ? 'utf-16le' : bytes[0] === 0xfe ? 'utf-16be' : 'utf-8';
    return surfaceOf(parsed(new TextDecoder(encoding, { fatal: true }).decode(bytes)));
  } catch (cause) {
    throw fileError(file, cause);
  }
}

function parsed(text: string): unknown {
  if (text.trim() === '') throw new Error('the file is empty; fill it with "baremcp list --json TARGET"');
  if (text.includes('\0')) throw new Error('this looks like UTF-16 with no byte order mark; save it as UTF-8');
  try {
    return JSON.parse(withDepthCut(text));
  } catch (cause) {
    throw new Error(`this is not JSON, as "baremcp list --json" prints it: ${oneLine(messageOf(cause))}`, { cause });
  }
}
