// The part of the disk that one call may see. A path is followed a name at a time, and each step is judged before the
// disk is asked about it. `realpath` and then a check would be too late: its errors tell what exists outside.
import type { Dirent, Stats } from 'node:fs';
import { lstat, opendir, readlink } from 'node:fs/promises';
import { isAbsolute, join, parse, relative, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';

const MAX_LINKS = 40;

/** A refusal that is fit to show: it says nothing of what lies outside. */
export class Refusal extends Error {}

/** Something in scope, by a path with no link on the way. */
export interface Entry {
  path: string;
  type: Dirent | Stats;
}

/** The folders and files that may be read. The folders above them may be passed through, and show nothing else. */
export class Scope {
  readonly root: string;
  readonly #areas: string[];
  /** The real path for each other spelling of an area, such as a root that is a link. */
  readonly #aliases: Map<string, string>;

  constructor(root: string, aliases: Map<string, string>, areas = [root]) {
    this.root = root;
    this.#aliases = aliases;
    this.#areas = [...new Set(areas)].filter((area) => !areas.some((other) => other !== area && holds(other, area)));
  }

  /** What this scope and a client's roots have in common, so roots never widen it. No roots narrow nothing. */
  async narrow(uris: string[]): Promise<Scope> {
    if (uris.length === 0) return this;
    const aliases = new Map(this.#aliases);
    const areas: string[] = [];
    for (const uri of uris) {
      try {
        const path = resolve(fileURLToPath(uri));
        const spellings = holds(this.root, path) ? [this.root] : [this.root, ...this.#aliases.keys()];
        if (spellings.some((spelling) => holds(path, spelling))) return this;
        const real = (await this.find(path)).path;
        areas.push(real);
        aliases.set(path, real);
        for (const [spelling, to] of this.#aliases) {
          if (holds(spelling, path)) aliases.set(join(to, relative(spelling, path)), real);
        }
      } catch {
        // A root that is malformed, missing or outside grants nothing, and all three look the same.
      }
    }
    if (areas.length === 0) throw new Refusal("is not available: none of the client's roots is in the workspace");
    return new Scope(this.root, aliases, areas);
  }

  /** Follows a path, relative to the root or absolute, as the system would, but never a step out of scope. */
  async find(path: string): Promise<Entry> {
    if (path.includes('\0')) throw new Refusal('has a NUL character, which no path can have');
    const outside = new Refusal("is outside the workspace or the client's roots");
    const known = [...this.#areas, ...this.#aliases.keys()];
    const names: string[] = [];
    let at = this.root;
    const follow = (next: string) => {
      if (isAbsolute(next)) at = resolve(parse(next).root);
      names.unshift(...next.slice(parse(next).root.length).split(sep === '/' ? sep : /[\\/]/));
    };
    follow(path);
    for (let links = 0; names.length > 0; ) {
      const step = join(at, names.shift() ?? '');
      const next = this.#aliases.get(step) ?? step;
      if (!this.#shows(next)) {
        if (!known.some((area) => holds(next, area))) throw outside;
        at = next;
      } else if ((await lstat(next)).isSymbolicLink()) {
        if (++links > MAX_LINKS) throw new Refusal(`leads through a loop of links, or more than ${MAX_LINKS}`);
        follow(await readlink(next));
      } else at = next;
    }
    const isAbove = holds(this.root, at) && this.#areas.some((area) => holds(at, area));
    if (!this.#shows(at) && !isAbove) throw outside;
    return { path: at, type: await lstat(at) };
  }

  /**
   * Everything under a folder, the shallowest first, or a file alone. Links are met but not followed: what they lead
   * to in scope has a name of its own. A folder below the start that cannot be opened goes to `onUnreadable`.
   */
  async *walk(start: Entry, onUnreadable: () => void): AsyncGenerator<Entry> {
    if (!start.type.isDirectory()) return yield start;
    const folders = this.#shows(start.path) ? [start.path] : [];
    for (const path of this.#areas.filter((area) => area !== start.path && holds(start.path, area))) {
      const type = await lstat(path);
      yield { path, type };
      if (type.isDirectory()) folders.push(path);
    }
    for (const folder of folders) {
      try {
        for await (const type of await opendir(folder)) {
          const path = join(folder, type.name);
          yield { path, type };
          if (type.isDirectory()) folders.push(path);
        }
      } catch (error) {
        if (folder === start.path) throw error;
        onUnreadable();
      }
    }
  }

  #shows(path: string): boolean {
    return this.#areas.some((area) => holds(area, path));
  }
}

/** Whether `path` is `folder` or lies under it. By whole names, so that /work does not hold /work-secret. */
function holds(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== '..' && !isAbsolute(way);
}
