// What a change of a tool's schema means for its callers. They write the input, so it breaks them by narrowing. They
// read the output, so it breaks them by widening. Either way, a property that is added does not, and one that goes does.
// https://modelcontextprotocol.io/specification/2026-07-28/server/tools#tool
import { canonicalJson } from '../../schema/json.ts';
import { TooComplex } from './alternatives.ts';
import type { Gap } from './bounds.ts';
import { type Change, differing } from './change.ts';
import { Inclusion } from './inclusion.ts';
import { SchemaDocument } from './nodes.ts';

type Role = 'input' | 'output';

/** For each role, the words for a gap that harms callers, and for the same gap in the other direction. */
const WORDS = {
  input: {
    refused: ['no longer accepts', 'also accepts'],
    required: ['is now required', 'is no longer required'],
    unknown: ['cannot tell whether it narrowed', 'may accept more'],
  },
  output: {
    refused: ['may now be', 'is no longer ever'],
    required: ['may now be absent', 'is now always present'],
    unknown: ['cannot tell whether it widened', 'may be narrower'],
  },
} as const;

/** The changes from one schema to another. Each `path` starts with the role. */
export function schemaChanges(role: Role, before: unknown, after: unknown): Change[] {
  if (canonicalJson(before) === canonicalJson(after)) return [];
  const [older, newer] = [new SchemaDocument(before, 'before'), new SchemaDocument(after, 'after')];
  const [old, now] = [[older.read()], [newer.read()]];
  try {
    const [forward, backward] = [new Inclusion('gained').gaps(old, now), new Inclusion('lost').gaps(now, old)];
    return role === 'input'
      ? changesOf(role, forward, backward.map(swapped))
      : changesOf(role, backward.map(swapped), forward);
  } catch (error) {
    if (!(error instanceof TooComplex)) throw error;
    if (older.signature() === newer.signature())
      return [{ severity: 'wording', path: role, message: 'was rewritten, and means the same' }];
    return [
      {
        severity: 'unknown',
        path: role,
        message: `${WORDS[role].unknown[0]}: it changed, and is too complex to compare`,
      },
    ];
  }
}

/** A gap from the newer schema to the older, with `source`, `gained` and `lost` as seen from the older. */
function swapped(gap: Gap): Gap {
  const kind = gap.kind === 'gained' ? 'lost' : gap.kind === 'lost' ? 'gained' : gap.kind;
  return { ...gap, kind, source: gap.target, target: gap.source };
}

function changesOf(role: Role, harmful: Gap[], benign: Gap[]): Change[] {
  const words = WORDS[role];
  const pathsOf = (...kinds: Gap['kind'][]) =>
    new Set(harmful.filter(({ kind }) => kinds.includes(kind)).map(({ path }) => path));
  const cameOrWent = pathsOf('gained', 'lost');
  const [required, doubted, declared] = [
    pathsOf('required'),
    pathsOf('unknown'),
    pathsOf('gained', 'lost', 'unlisted'),
  ];
  // A property that came or went is reported once, and not again for being required.
  const isCovered = ({ path }: Gap, direction: 0 | 1) => (direction === 0 ? cameOrWent : declared).has(path);
  // Some generators require a property that has a default. The server may then do without it, but its schema does not.
  const defaulted = new Set(
    harmful
      .filter(({ kind, target }) => role === 'input' && kind === 'required' && target !== undefined)
      .map(({ path }) => path),
  );
  const despite = (path: string) => (defaulted.has(path) ? ', though it has a default' : '');
  const told = (gap: Gap, direction: 0 | 1, severity: Change['severity']): Change[] => {
    const { kind, text, source, target } = gap;
    const path = role + gap.path;
    if (kind === 'refused') return [{ severity, path, message: `${words.refused[direction]} ${text}` }];
    if (kind === 'required')
      return isCovered(gap, direction)
        ? []
        : [{ severity, path, message: words.required[direction] + (direction === 0 ? despite(gap.path) : '') }];
    if (kind !== 'unknown' || (direction === 1 && doubted.has(gap.path))) return [];
    const change = differing(direction === 0 ? 'unknown' : severity, text, source, target);
    return [{ ...change, path, message: `${words.unknown[direction]}: ${change.message}` }];
  };
  const changes = harmful.flatMap((gap): Change[] => {
    const { kind, text, source, target } = gap;
    const path = role + gap.path;
    if (kind === 'lost') return [{ severity: 'breaking', path, message: 'was removed' }];
    if (kind === 'gained' && required.has(gap.path))
      return [{ severity: 'breaking', path, message: `was added, and is required${despite(gap.path)}` }];
    if (kind === 'gained' || (kind === 'unlisted' && role === 'output'))
      return [{ severity: 'compatible', path, message: 'was added' }];
    if (kind === 'unlisted')
      return [{ severity: 'compatible', path, message: 'is no longer declared, and may be anything' }];
    if (kind !== 'annotation') return told(gap, 0, 'breaking');
    return [
      {
        ...differing(/^(title|description|examples)$/.test(text) ? 'wording' : 'compatible', text, source, target),
        path,
      },
    ];
  });
  return [...changes, ...benign.flatMap((gap) => told(gap, 1, 'compatible'))];
}
