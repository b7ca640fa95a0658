// One validation in progress: where it is in the value, what it has found, and how much work it may still do. A schema
// may come from a peer, and a small one can ask for exponential work, so each step is counted against a limit.
// https://modelcontextprotocol.io/specification/2026-07-28/basic#composition-keyword-resource-use
import { isMembers, type Key, type Members } from './json.ts';

/** The properties or items that some keyword has looked at, which `unevaluated*` then leaves alone. */
export type Seen = Set<Key> | undefined;

/**
 * A schema as read.ts leaves it: plain data, with the keywords that count in the order of evaluation. `$ref` is
 * the node that it names. Before them may come `$id`, the URI of the resource that it belongs to, and `needsSeen`.
 */
export type Node = boolean | NodeKeywords;

/** A node that is not `true` or `false`. `needsSeen` says that it has an `unevaluated*` keyword. */
export type NodeKeywords = Members & { $id?: string; needsSeen?: true };

/** Applies one keyword of `node` to a value, and tells `run` of any failure. */
type ApplyKeyword = (name: string, node: Members, value: unknown, run: Run, seen: Seen) => unknown;

/** Missing properties with a default, in lists that may nest. They are set only once the whole value has passed. */
export type Defaults = ({ object: Members; name: string; node: Node; value: unknown } | Defaults)[];

/** What came of applying a schema to a part of the value. `detail` is how many issues could be worded at the time. */
type Outcome = [issues: string[], defaults: Defaults, scope: string[], detail: number];

/** The most issues that are reported for one value. */
export const MAX_ISSUES = 20;

/** Schemas applied within each other: room for four at each of a message's 256 levels. */
const MAX_NESTING = 1024;

/** An outcome that took fewer steps than this is cheaper to work out again than to remember. */
const WORTH_REMEMBERING = 32;

/** The state of checking one value against one schema. */
export class Run {
  readonly issues: string[] = [];
  readonly defaults: Defaults = [];
  /** The resources entered so far, outermost first, for `$dynamicRef`. */
  scope = [''];
  private applyKeyword: ApplyKeyword;
  private root: unknown;
  private path: Key[] = [];
  private nesting = 0;
  /** Once there are this many issues, the rest of the value is passed over. */
  private maxIssues = MAX_ISSUES;
  /** Set while only the verdict matters, so that an issue need not be worded. */
  private silent = false;
  /** By part of the value, and then by schema. */
  private outcomes?: Map<unknown, Map<Node, Outcome>>;
  private steps = 0;
  private maxSteps: number;
  /** Whether the allowance for the value's size has been added. Measuring it is put off until `maxSteps` is used up. */
  private extended = false;

  constructor(applyKeyword: ApplyKeyword, root: unknown, maxSteps: number) {
    this.applyKeyword = applyKeyword;
    this.root = root;
    this.maxSteps = maxSteps;
  }

  /** Applies a schema to the value at hand. */
  apply(node: Node, value: unknown, seen?: Seen): void {
    this.spend();
    if (node === false) return this.fail('is not allowed');
    const issues = this.issues.length;
    if (node === true || issues >= this.maxIssues) return;
    if (++this.nesting > MAX_NESTING) throw new RangeError('the schema recurses too deeply');
    const scope = this.scope;
    const defaults = this.defaults.length;
    let own = seen && new Set<Key>();
    for (const name in node) {
      if (name === 'needsSeen') own = new Set();
      else if (name !== '$id') this.applyKeyword(name, node, value, this, own);
      else if (!scope.includes(node.$id as string)) this.scope = [...scope, node.$id as string];
      if (this.issues.length >= this.maxIssues) break;
    }
    this.scope = scope;
    this.nesting--;
    // What a failed branch has looked at, or would have filled in, does not count.
    const valid = this.issues.length === issues;
    if (!valid) this.defaults.length = defaults;
    if (seen && (valid || !this.silent)) for (const key of own ?? []) seen.add(key);
  }

  /**
   * Applies a schema to one property or item. Each branch of a recursive `anyOf` comes to the same parts of the value,
   * which would multiply the work at every level, so a costly outcome is remembered.
   */
  descend(node: Node, parent: unknown, key: Key, seen: Seen): void {
    seen?.add(key);
    const value = (parent as Members)[key];
    const steps = this.steps;
    const issues = this.issues.length;
    const defaults = this.defaults.length;
    const room = this.maxIssues - issues;
    const detail = this.silent ? 0 : room;
    const known = this.outcomes?.get(value)?.get(node);
    if (known) {
      const [knownIssues, knownDefaults, knownScope, knownDetail] = known;
      if (knownScope === this.scope && (knownIssues.length === 0 || knownDetail >= detail)) {
        this.issues.push(...knownIssues.slice(0, room));
        this.defaults.push(knownDefaults);
        this.spend();
        return;
      }
    }
    this.path.push(key);
    this.apply(node, value);
    this.path.pop();
    if (this.steps - steps < WORTH_REMEMBERING || typeof value !== 'object') return;
    const ownDefaults = this.defaults.splice(defaults);
    this.defaults.push(ownDefaults);
    const outcome: Outcome = [this.issues.slice(issues), ownDefaults, this.scope, detail];
    (this.outcomes ??= new Map()).set(value, (this.outcomes.get(value) ?? new Map()).set(node, outcome));
  }

  /** Applies a schema whose failure is not an issue in itself, such as one branch of `anyOf`. */
  test(node: Node, value: unknown, seen?: Seen): boolean {
    return this.firstIssue(node, value, true, seen) === undefined;
  }

  /** Reports that no branch fits, with each one's first complaint. */
  failBranches(nodes: Node[], value: unknown): void {
    const reasons = this.silent
      ? []
      : nodes.slice(0, 5).map((node) => this.firstIssue(node, value, false)?.slice(0, 200));
    this.fail(`must match one of the alternatives (${reasons.join(' | ')})`);
  }

  /** Records an issue that says what was wanted and what was found. */
  mustBe(wanted: string, value: unknown): void {
    this.fail(this.silent ? '' : `must be ${wanted}, got ${shown(value)}`);
  }

  /** Records an issue with the value at hand, or with its property `key`. */
  fail(problem: string, key?: Key): void {
    if (this.issues.length >= this.maxIssues) return;
    this.issues.push(this.silent ? '' : describe(this.path.concat(key ?? []), problem));
  }

  /**
   * Counts one step, and more for reading `text`, which it returns. A large value is allowed more steps, so that only
   * work out of proportion to it is refused.
   */
  spend(text = ''): string {
    this.steps += 1 + (text.length >> 4);
    if (this.steps <= this.maxSteps) return text;
    if (this.extended) throw new RangeError('the schema takes too much work to check (maxSteps)');
    this.extended = true;
    this.maxSteps += 16 * JSON.stringify([this.root]).length;
    return text;
  }

  /** A schema's first complaint about a value, which is not recorded. */
  private firstIssue(node: Node, value: unknown, silent: boolean, seen?: Seen): string | undefined {
    const wasSilent = this.silent;
    const maxIssues = this.maxIssues;
    const issues = this.issues.length;
    this.silent = silent;
    this.maxIssues = issues + 1;
    this.apply(node, value, seen);
    this.silent = wasSilent;
    this.maxIssues = maxIssues;
    return this.issues.length > issues ? this.issues.pop() : undefined;
  }
}

function shown(value: unknown): string {
  if (isMembers(value)) return 'an object';
  if (Array.isArray(value)) return 'an array';
  return typeof value === 'string' ? JSON.stringify(clip(value)) : String(value);
}

/** Words an issue as `items[2].name: problem`. */
export function describe(path: readonly PropertyKey[], problem: string): string {
  const steps = path.map((key, i) => (typeof key === 'number' ? `[${key}]` : (i ? '.' : '') + clip(String(key))));
  return path.length > 0 ? `${steps.join('')}: ${problem}` : problem;
}

/** Shortens text that a message quotes. */
export const clip = (text: string, length = 60): string => (text.length > length ? `${text.slice(0, length)}…` : text);
