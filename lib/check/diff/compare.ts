// Comparing two surfaces. Entries are paired by name or URI, so their order is no change.
import { isObject, type JsonObject } from '../../jsonrpc/messages.ts';
import { canonicalJson } from '../../schema/json.ts';
import { entryOf } from '../maps.ts';
import { member } from '../values.ts';
import { type Change, differing, SEVERITIES, unordered } from './change.ts';
import { schemaChanges } from './schemas.ts';
import { type ListName, LISTS, type ServerSurface, type Surface } from './surface.ts';

/** A change, with what it belongs to. */
export interface SurfaceChange extends Change {
  /** Its name in the config, where servers are told apart. */
  server?: string;
  kind: 'server' | 'capability' | (typeof LISTS)[ListName]['kind'];
  name: string;
}

/** Every change from one surface to another, the most serious first. */
export function compareSurfaces(before: Surface, after: Surface): SurfaceChange[] {
  if (before.has(undefined) !== after.has(undefined)) {
    const [[old, ...olders], [now, ...newers]] = [[...before.values()], [...after.values()]];
    if (!old || !now || olders.length + newers.length > 0)
      throw new Error(
        "one side is a single server and the other a config's servers; pick one of those with --server NAME",
      );
    return bySeverity(serverChanges(old, now));
  }
  const changes = paired(before, after).flatMap(([server, old, now]): SurfaceChange[] =>
    old && now
      ? serverChanges(old, now).map((change) => ({ server, ...change }))
      : [{ server, kind: 'server', name: '', ...cameOrWent(now) }],
  );
  return bySeverity(changes);
}

const bySeverity = (changes: SurfaceChange[]) =>
  changes.sort((one, other) => SEVERITIES.indexOf(one.severity) - SEVERITIES.indexOf(other.severity));

function serverChanges(before: ServerSurface, after: ServerSurface): SurfaceChange[] {
  const [old, now] = [before.facts, after.facts];
  const inBoth = (name: string) => old[name] !== undefined && now[name] !== undefined;
  const own = [
    ...valueChanges('compatible', 'revision', old.revision, now.revision),
    ...valueChanges('wording', 'instructions', old.instructions, now.instructions),
    ...(inBoth('serverInfo') ? memberChanges(old.serverInfo, now.serverInfo) : []),
  ];
  return [
    ...own.map((change) => ({ kind: 'server' as const, name: '', ...change })),
    ...(inBoth('capabilities') ? capabilityChanges('', old.capabilities, now.capabilities) : []),
    ...(Object.keys(LISTS) as ListName[]).flatMap((list) => listChanges(list, before, after)),
  ];
}

/** A capability is an object or `true`, at any depth. Absent and `false` are alike. */
function capabilityChanges(name: string, before: unknown, after: unknown): SurfaceChange[] {
  const [had, has] = [before, after].map((value) => value !== undefined && value !== null && value !== false);
  if (had !== has) return [{ kind: 'capability', name, ...cameOrWent(has) }];
  if (!had) return [];
  if (!isObject(before) || !isObject(after))
    return valueChanges('unknown', 'its setting', before, after).map((change) => ({
      kind: 'capability',
      name,
      ...change,
    }));
  return paired(membersOf(before), membersOf(after)).flatMap(([key, old, now]) =>
    capabilityChanges(name ? `${name}.${key}` : key, old, now),
  );
}

function listChanges(list: ListName, before: ServerSurface, after: ServerSurface): SurfaceChange[] {
  const { kind, key } = LISTS[list];
  const [olds, news] = [byKey(before.lists[list], key), byKey(after.lists[list], key)];
  return paired(olds, news).flatMap(([name, old, now]) =>
    (old && now ? entryChanges(list, old, now) : [cameOrWent(now)]).map((change) => ({ kind, name, ...change })),
  );
}

function entryChanges(list: ListName, before: JsonObject, after: JsonObject): Change[] {
  const other = (...handled: string[]) => memberChanges(before, after, handled);
  if (list === 'prompts') return [...argumentChanges(before.arguments, after.arguments), ...other('arguments')];
  if (list !== 'tools') {
    // A reader that was told a type relies on it.
    const severity =
      before.mimeType === undefined ? 'compatible' : after.mimeType === undefined ? 'unknown' : 'breaking';
    return [...valueChanges(severity, 'mimeType', before.mimeType, after.mimeType), ...other('mimeType')];
  }
  const [old, now] = [before.outputSchema, after.outputSchema];
  const [could, can] = [before, after].map((tool) => member(tool.execution, 'taskSupport') ?? 'forbidden');
  return [
    ...schemaChanges('input', before.inputSchema ?? {}, after.inputSchema ?? {}),
    ...(old && now ? schemaChanges('output', old, now) : old || now ? [{ ...cameOrWent(now), path: 'output' }] : []),
    ...valueChanges(can === 'optional' ? 'compatible' : 'breaking', 'execution.taskSupport', could, can),
    ...memberChanges(before.annotations, after.annotations).map((change) => ({ ...change, path: 'annotations' })),
    ...other('inputSchema', 'outputSchema', 'execution', 'annotations'),
  ];
}

/** A prompt's arguments are all strings, so they have only a name and whether they are required. */
function argumentChanges(before: unknown, after: unknown): Change[] {
  const byName = (list: unknown) => byKey([list].flat().filter(isObject), 'name');
  return paired(byName(before), byName(after)).flatMap(([name, old, now]) => {
    const changes = old && now ? memberChanges(old, now, ['required']) : [];
    const [was, is] = [old?.required === true, now?.required === true];
    if (!old && is) changes.push({ severity: 'breaking', path: '', message: 'was added, and is required' });
    else if (!old || !now) changes.push(cameOrWent(now));
    else if (was !== is)
      changes.push({
        severity: is ? 'breaking' : 'compatible',
        path: '',
        message: is ? 'is now required' : 'is no longer required',
      });
    return changes.map((change) => ({ ...change, path: `arguments.${name}` }));
  });
}

const WORDING = new Set(['name', 'title', 'description', 'icons']);

/** The changes of members that no caller can fail on. */
const memberChanges = (before: unknown, after: unknown, except: string[] = []): Change[] =>
  paired(membersOf(before), membersOf(after)).flatMap(([name, old, now]) =>
    except.includes(name) ? [] : valueChanges(WORDING.has(name) ? 'wording' : 'compatible', name, old, now),
  );

const valueChanges = (severity: Change['severity'], name: string, before: unknown, after: unknown): Change[] =>
  unordered(before) === unordered(after) ? [] : [differing(severity, name, before, after)];

const cameOrWent = (isThere: unknown): Change =>
  isThere
    ? { severity: 'compatible', path: '', message: 'was added' }
    : { severity: 'breaking', path: '', message: 'was removed' };

const membersOf = (value: unknown) => new Map(Object.entries(isObject(value) ? value : {}));

/** Entries that share a key are numbered, in an order that does not depend on the list's. */
function byKey(entries: JsonObject[], key: string): Map<string, JsonObject> {
  const groups = new Map<string, JsonObject[]>();
  for (const entry of entries)
    entryOf(groups, typeof entry[key] === 'string' ? entry[key] : canonicalJson(entry[key]), () => []).push(entry);
  return new Map(
    [...groups].flatMap(([name, group]) =>
      group
        .sort((one, other) => (unordered(one) < unordered(other) ? -1 : 1))
        .map((entry, index) => [index ? `${name} (${index + 1})` : name, entry] as const),
    ),
  );
}

/** Each key of either map, sorted, with its value on each side. */
const paired = <K extends string | undefined, V>(
  before: Map<K, V>,
  after: Map<K, V>,
): [K, V | undefined, V | undefined][] =>
  [...new Set([...before.keys(), ...after.keys()])]
    .sort((one, other) => ((one ?? '') < (other ?? '') ? -1 : 1))
    .map((key) => [key, before.get(key), after.get(key)]);
