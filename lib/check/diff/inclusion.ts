// Whether every value of a source schema is also a value of a target schema, and if not, where and why. In general that
// is too hard to decide, so the answer errs one way only: what is not shown to be included is a gap, if only `unknown`.
import { canonicalJson } from '../../schema/json.ts';
import { entryOf } from '../maps.ts';
import { show } from '../values.ts';
import {
  acceptAll,
  acceptNone,
  type Alternative,
  alternativesOf,
  areDisjoint,
  familyOf,
  itemOf,
  propertyOf,
  requiredBy,
  TooComplex,
  withAll,
} from './alternatives.ts';
import { boundGaps, countsOf, type Gap, gap, narrowedTo, tupleLengthOf, unsharedKeywords, valuesOf } from './bounds.ts';
import type { SchemaNode } from './nodes.ts';

/** The most pairs of alternatives that one comparison looks at, and how deep it goes. */
const MAX_STEPS = 200_000;
const MAX_DEPTH = 200;

/** A definition may be used in very many places. One gap in it is reported at so many of them. */
const MAX_PLACES = 8;

type Nodes = readonly SchemaNode[];

/** One comparison of two schemas. */
export class Inclusion {
  readonly #harmless: ReadonlySet<Gap['kind']>;
  readonly #ids = new Map<SchemaNode, number>();
  readonly #alternatives = new Map<string, Alternative[]>();
  readonly #results = new Map<string, Gap[]>();
  /** The pairs that are being compared, and whether each has been met again within itself. */
  readonly #open = new Map<string, boolean>();
  /** For a gap that was moved under a property or item, the gap as it was first found. */
  readonly #origins = new WeakMap<Gap, Gap>();
  #steps = 0;

  /** `addition` is the kind of gap that a new property makes: `gained` if the target is the newer schema. */
  constructor(addition: 'gained' | 'lost') {
    this.#harmless = new Set([addition, 'unlisted', 'annotation']);
  }

  /** The gaps between the values that pass all of `source` and those that pass all of `target`. Throws `TooComplex`. */
  gaps(source: Nodes, target: Nodes): Gap[] {
    const key = `${this.#keyOf(source)} in ${this.#keyOf(target)}`;
    const known = this.#results.get(key);
    if (known) return known;
    // A recursive schema leads back to the same pair. It is assumed to hold, since any gap is found the first time.
    if (this.#open.has(key)) {
      this.#open.set(key, true);
      return [];
    }
    if (this.#open.size > MAX_DEPTH) throw new TooComplex();
    this.#open.set(key, false);
    const [sources, targets] = [this.#alternativesOf(source), this.#alternativesOf(target)];
    const found = sources.flatMap((one) => this.#amongTargets(one, targets));
    const gaps = this.#withoutRepeats([...annotationGaps(source, target, sources, targets), ...found]);
    // If the assumption was wrong, the results that may rest on it are forgotten.
    if (this.#open.get(key) && gaps.length > 0) {
      const rank = this.#rank(gaps);
      for (const [other, result] of this.#results) if (this.#rank(result) < rank) this.#results.delete(other);
    }
    this.#open.delete(key);
    this.#results.set(key, gaps);
    return gaps;
  }

  #amongTargets(source: Alternative, targets: Alternative[]): Gap[] {
    // Such as an object that requires a property which it forbids: it has no values at all.
    if (areDisjoint(source, source)) return [];
    const alike = targets.filter(({ type }) => familyOf(type) === familyOf(source.type));
    const values = alike.length > 1 || alike[0]?.values ? valuesOf(source) : source.values;
    let gaps: Gap[];
    if (alike.length === 0 && (!values || (source.type === 'boolean' && values.size === 2)))
      gaps = [gap('refused', article(source.type))];
    else if (values) gaps = this.#valueGaps(source, values, alike);
    else {
      const near = alike.length > 1 ? alike.filter((target) => !areDisjoint(source, target)) : alike;
      gaps = near.length > 0 ? this.#nearest(source, near) : [gap('refused', describeObject(source))];
    }
    if (!gaps.some(({ kind }) => kind === 'refused')) return gaps;
    // The source may rule these values out by a keyword that is not understood.
    const unshared = (alike.length > 0 ? alike : [{ ...source, parts: [] }]).map((target) =>
      unsharedKeywords(source, target),
    );
    const [keyword] = unshared.every((keywords) => keywords.length > 0) ? unshared.flat() : [];
    return gaps.map((one) => (keyword && one.kind === 'refused' && !one.path ? gap('unknown', keyword) : one));
  }

  #valueGaps(source: Alternative, values: Map<string, unknown>, targets: Alternative[]): Gap[] {
    const refused: string[] = [];
    const doubts: Gap[] = [];
    for (const [key, value] of values) {
      const one = narrowedTo(source, key, value);
      const trials = targets
        .filter((target) => target.values?.has(key) ?? true)
        .map((target) =>
          this.#between(one, { ...target, values: undefined }).filter(({ kind }) => !this.#harmless.has(kind)),
        );
      if (trials.some((gaps) => gaps.length === 0)) continue;
      const doubtful = trials.find((gaps) => gaps.every(({ kind }) => kind === 'unknown'));
      if (doubtful) doubts.push(...doubtful);
      else if (trials.length > 0 && value && typeof value === 'object') doubts.push(gap('unknown', 'enum'));
      else refused.push(show(value));
    }
    return refused.length > 0 ? [gap('refused', listOf(refused)), ...doubts] : doubts;
  }

  /** The gaps to the most alike of several targets. Together they may cover what none covers alone. */
  #nearest(source: Alternative, targets: Alternative[]): Gap[] {
    // A target that needs a property which the source may lack cannot cover it, so it is tried only if all are such.
    const given = requiredBy(source);
    const able = targets.filter((target) => [...requiredBy(target)].every((name) => given.has(name)));
    const trials = (able.length > 0 ? able : targets).map((target) => this.#between(source, target));
    const harm = (gaps: Gap[]) => gaps.filter(({ kind }) => !this.#harmless.has(kind)).length;
    const [best = []] = trials.sort((one, other) => harm(one) - harm(other) || one.length - other.length);
    if (targets.length === 1 || harm(best) === 0) return best;
    const needsMore = (gaps: Gap[]) => gaps.some(({ kind }) => kind === 'required');
    return trials.every(needsMore) ? best : [gap('unknown', 'anyOf or oneOf')];
  }

  #between(source: Alternative, target: Alternative): Gap[] {
    if (++this.#steps > MAX_STEPS) throw new TooComplex();
    if (target.values)
      return [gap('refused', `${article(source.type)} other than ${listOf([...target.values.values()].map(show))}`)];
    const inner =
      source.type === 'object'
        ? this.#propertyGaps(source, target)
        : source.type === 'array'
          ? this.#itemGaps(source, target)
          : [];
    return [...boundGaps(source, target), ...inner];
  }

  #itemGaps(source: Alternative, target: Alternative): Gap[] {
    const tuple = Math.max(tupleLengthOf(source), tupleLengthOf(target));
    const length = Math.min(tuple + 1, countsOf(source)[1], countsOf(target)[1]);
    return Array.from({ length }, (_, index) =>
      this.#under(index < tuple ? `[${index}]` : '[]', itemOf(source, index), itemOf(target, index)),
    ).flat();
  }

  #propertyGaps(source: Alternative, target: Alternative): Gap[] {
    const [ours, theirs] = [declaredBy(source), declaredBy(target)];
    const [ourOthers, theirOthers] = [propertyOf(source), propertyOf(target)];
    const isMap = (others: Nodes) => !acceptAll(others) && !acceptNone(others);
    const gaps = [...new Set([...ours, ...theirs])].sort().flatMap((name) => {
      const path = stepTo(name);
      const inner = () => this.#under(path, propertyOf(source, name), propertyOf(target, name));
      if (!ours.has(name))
        return [gap('gained', name, { path }), ...(isMap(ourOthers) || requiredBy(source).has(name) ? inner() : [])];
      if (theirs.has(name) || isMap(theirOthers)) return inner();
      const isFreeForm = this.#open.size > 1 && theirs.size === 0 && acceptAll(theirOthers);
      return [gap(isFreeForm ? 'unlisted' : 'lost', name, { path })];
    });
    const given = requiredBy(source);
    for (const name of [...requiredBy(target)].sort()) {
      const fallback = withAll(propertyOf(target, name)).find(({ annotations }) => annotations?.default !== undefined);
      if (!given.has(name))
        gaps.push(gap('required', name, { path: stepTo(name), target: fallback?.annotations?.default }));
    }
    if (acceptNone(theirOthers) && !acceptNone(ourOthers))
      gaps.push(gap('refused', 'an object with undeclared properties'));
    else if (isMap(theirOthers)) gaps.push(...this.#under('.*', ourOthers, theirOthers));
    const namesIn = ({ parts }: Alternative) => parts.flatMap(({ propertyNames }) => propertyNames ?? []);
    if (namesIn(target).length === 0) return gaps;
    const nameGaps = this.#under('.(names)', [ANY_STRING, ...namesIn(source)], namesIn(target));
    // With no undeclared properties, the names that are refused may never have occurred.
    return [
      ...gaps,
      ...(acceptNone(ourOthers) && this.#rank(nameGaps) > 1 ? [gap('unknown', 'propertyNames')] : nameGaps),
    ];
  }

  #under(step: string, source: Nodes, target: Nodes): Gap[] {
    return this.gaps(source, target).map((one) => {
      const moved = { ...one, path: step + one.path };
      this.#origins.set(moved, this.#origins.get(one) ?? one);
      return moved;
    });
  }

  #withoutRepeats(gaps: Gap[]): Gap[] {
    const places = new Map<Gap, number>();
    return [...new Map(gaps.map((one) => [`${one.kind} ${one.path} ${one.text}`, one])).values()].filter((one) => {
      const origin = this.#origins.get(one) ?? one;
      places.set(origin, (places.get(origin) ?? 0) + 1);
      return (places.get(origin) ?? 0) <= MAX_PLACES;
    });
  }

  /** 0 for no gaps, 1 for harmless ones only, and 2 otherwise. */
  #rank(gaps: Gap[]): number {
    return gaps.some(({ kind }) => !this.#harmless.has(kind)) ? 2 : Math.min(gaps.length, 1);
  }

  #keyOf(nodes: Nodes): string {
    return [...new Set(nodes.map(referredTo))]
      .map((node) => entryOf(this.#ids, node, () => this.#ids.size))
      .sort((one, other) => one - other)
      .join();
  }

  #alternativesOf(nodes: Nodes): Alternative[] {
    return entryOf(this.#alternatives, this.#keyOf(nodes), () => alternativesOf(nodes));
  }
}

/** A schema that is only a reference stands for its target, so that all uses of a definition share one comparison. */
const referredTo = (node: SchemaNode): SchemaNode => {
  const { all: [target, ...others] = [], ...rest } = node;
  return target && others.length === 0 && acceptAll([rest]) && Object.keys(rest.annotations ?? {}).length === 0
    ? target
    : node;
};

const ANY_STRING: SchemaNode = { assertions: { type: 'string' } };

/** The annotations that differ, whichever branch or definition holds them. */
function annotationGaps(source: Nodes, target: Nodes, sources: Alternative[], targets: Alternative[]): Gap[] {
  const entriesIn = (nodes: Nodes, alternatives: Alternative[]) =>
    withAll([...nodes, ...alternatives.flatMap(({ parts }) => parts)]).flatMap(({ annotations = {} }) =>
      Object.entries(annotations),
    );
  const sides = [entriesIn(source, sources), entriesIn(target, targets)];
  return [...new Set(sides.flat().map(([keyword]) => keyword))].flatMap((keyword) => {
    const [ours = [], theirs = []] = sides.map((entries) =>
      entries.filter(([name]) => name === keyword).map(([, value]) => value),
    );
    const beyond = (values: unknown[], others: unknown[]) => {
      const known = new Set(others.map(canonicalJson));
      return values.filter((value) => !known.has(canonicalJson(value)));
    };
    const [gone, come] = [beyond(ours, theirs), beyond(theirs, ours)];
    return gone.length + come.length > 0 ? gap('annotation', keyword, { source: gone[0], target: come[0] }) : [];
  });
}

const declaredBy = ({ parts }: Alternative): Set<string> =>
  new Set(parts.flatMap(({ properties }) => [...(properties?.keys() ?? [])]));

const stepTo = (name: string): string => (/^[\w$-]+$/.test(name) ? `.${name}` : `[${show(name)}]`);

const article = (type: string): string => `${/^[aeiou]/.test(type) ? 'an' : 'a'} ${type}`;

const listOf = (texts: string[]): string =>
  texts.slice(0, 10).join(', ') + (texts.length > 10 ? ` and ${texts.length - 10} more` : '');

/** A branch of a union, by the properties that it requires and the constants that tag it. */
function describeObject(object: Alternative): string {
  const members = [...requiredBy(object)].map((name) => {
    const [only, ...others] = alternativesOf(propertyOf(object, name));
    return only?.values?.size === 1 && others.length === 0 ? `${name}: ${show([...only.values.values()][0])}` : name;
  });
  return members.length > 0 ? `an object with ${listOf(members)}` : 'one kind of object';
}
