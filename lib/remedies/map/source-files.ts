// Expands a section's source to the files that it covers. Ignored files and nested checkouts are left out,
// so that teammates and CI agree.

import { type Dirent, existsSync } from 'node:fs';
import { join, posix, relative } from 'node:path';
import { tryGit } from '../../git/queries.ts';
import { isMap } from '../../observe/stale-sections.ts';
import { checkoutAt } from '../../project/checkout.ts';
import { HISTORY_PATH, LOCAL_PATH } from '../../project/paths.ts';
import { folderEntries, statOf, TEMP_FILE_ENDING } from '../../storage/files.ts';
import { leadsOutside, realPath } from '../../storage/symlink-guard.ts';
import { isAbsolute } from '../../util/portable-path.ts';
import { clip } from '../../util/text.ts';
import { pathsTypedIn } from './parse-source.ts';
import type { WorkBudget } from './work-budget.ts';

const MAX_FILES = 20_000;
const GLOB_CHARACTER = /[*?{[]/;
const NEVER_SOURCES = new Set(['.git', 'node_modules', '.DS_Store']);

export interface SourceListing {
  files: string[];
  /** Paths whose change can add a file to the list or take one from it. */
  watched: string[];
  /** The paths and globs parsed out of a source, such as `a.ts:1-20`, that is not itself a path. */
  meant?: string[];
  /** The entries of `meant` that match no file. */
  unmatched?: string[];
  /** The source's real path, if it is reached through a link inside the checkout. */
  linked?: string;
  /** Why the source is refused. It stays refused until a watched path changes. */
  problem?: string;
}

export function isOutsideCheckout(path: string): boolean {
  return isAbsolute(path) || path === '..' || path.startsWith('../');
}

/** The name under which git knows a file, which differs where a link leads to it. */
export function nameInGit(root: string, path: string): string {
  return relative(realPath(root), realPath(join(root, path))).replaceAll('\\', '/') || '.';
}

/** The folders of a glob before its first wildcard. Undefined for a plain path. */
export function globBase(path: string): string | undefined {
  const parts = path.split('/');
  const fixed = parts.findIndex((part) => GLOB_CHARACTER.test(part));
  return fixed === -1 ? undefined : parts.slice(0, fixed).join('/') || '.';
}

export class SourceLister {
  /** Caches each folder's entries, since many globs walk the same folders. */
  readonly #folders = new Map<string, Dirent[]>();
  #ignored: ReadonlySet<string> | undefined;

  constructor(
    private readonly root: string,
    private readonly budget: WorkBudget,
  ) {}

  async list(source: string): Promise<SourceListing> {
    const asTyped = await this.#listPath(source);
    if (asTyped.files.length > 0) return { ...asTyped, linked: this.#behindLink(posix.normalize(source)) };
    if (asTyped.problem || this.#exists(source)) return asTyped;
    const meant = pathsTypedIn(source, (path) => this.#exists(path));
    if (meant.length === 1 && meant[0] === source) return asTyped;
    const listings: SourceListing[] = [];
    for (const path of meant) listings.push(await this.#listPath(path));
    const watched = [...asTyped.watched, ...meant.filter((path) => !isOutsideCheckout(path))];
    return {
      files: [...new Set(listings.flatMap(({ files }) => files))],
      watched: [...new Set([...watched, ...listings.flatMap((listing) => listing.watched)])],
      meant,
      unmatched: meant.filter((_, at) => listings[at]?.files.length === 0),
      problem: listings.find(({ problem }) => problem)?.problem,
    };
  }

  #behindLink(path: string): string | undefined {
    const real = nameInGit(this.root, path);
    return real === path ? undefined : real;
  }

  /** Whether a path exists. A link out of the checkout counts, so that it is refused without being followed. */
  #exists(source: string): boolean {
    this.budget.spend(1);
    const path = posix.normalize(source);
    return !isOutsideCheckout(path) && (leadsOutside(join(this.root, path)) || existsSync(join(this.root, path)));
  }

  async #listPath(source: string): Promise<SourceListing> {
    const path = posix.normalize(source);
    const refused = (why: string, watched: string[]): SourceListing => ({
      files: [],
      watched,
      problem: `the source ${clip(source, 200)} ${why}`,
    });
    if (isOutsideCheckout(path))
      return refused("lies outside the repository. Write it from the repository's root.", []);
    if (leadsOutside(join(this.root, path)))
      return refused('goes through a link that git tracks and that leads out of the checkout.', [path]);

    // A name such as `app/[id]/page.tsx` is a path if it exists, and a glob otherwise.
    const stats = this.#exists(path) ? statOf(join(this.root, path)) : undefined;
    if (stats && !stats.isDirectory()) return { files: [path], watched: [] };
    const base = stats ? path : globBase(path);
    if (base === undefined) return { files: [], watched: [path] };
    const matches = stats ? () => true : (await import('../../util/glob.ts')).globMatcher(path);
    const isDeep = stats || /\*\*|\{[^}]*\//.test(path);
    const depth = path.split('/').length - (base === '.' ? 0 : base.split('/').length);
    let isTooComplex = matches('.') === undefined;
    const covers = (file: string): boolean => {
      const isMatch = !isTooComplex && matches(file);
      isTooComplex ||= isMatch === undefined;
      return !!isMatch;
    };
    const listing = this.#walk(base, covers, isDeep ? Number.POSITIVE_INFINITY : depth);
    if (isTooComplex) return refused('is a glob that is over 500 characters, or too complex. Write a simpler one.', []);
    return listing.files.length > MAX_FILES
      ? refused('covers more than 20,000 files. Name the parts that the section describes.', listing.watched)
      : listing;
  }

  /** Lists the matching files below a folder. It stops early once too many match. */
  #walk(top: string, matches: (path: string) => boolean, maxDepth: number): SourceListing {
    const listing: SourceListing = { files: [], watched: ['.gitignore'] };
    const visit = (folder: string, depth: number): void => {
      listing.watched.push(folder);
      for (const entry of this.#entriesOf(folder)) {
        if (listing.files.length > MAX_FILES) return;
        const path = folder === '.' ? entry.name : `${folder}/${entry.name}`;
        if (NEVER_SOURCES.has(entry.name) || path === LOCAL_PATH) continue;
        if (!entry.isDirectory()) {
          if (matches(path) && !this.#isLeftOut(path)) listing.files.push(path);
        } else if (this.#isLeftOut(`${path}/`)) {
          // An ignored folder is watched, since git also lists a folder that so far holds only ignored files.
          listing.watched.push(path);
        } else if (depth < maxDepth && !existsSync(join(this.root, path, '.git'))) {
          visit(path, depth + 1);
        }
      }
    };
    visit(top, 1);
    return listing;
  }

  #entriesOf(folder: string): Dirent[] {
    const path = join(this.root, folder);
    // The folder's own size is charged first, so that a huge one exceeds the budget before it is listed.
    if (!this.#folders.has(folder) && existsSync(path)) this.budget.spend(0, statOf(path)?.size);
    const entries = this.#folders.get(folder) ?? (existsSync(path) ? folderEntries(path) : []);
    this.#folders.set(folder, entries);
    this.budget.spend(entries.length);
    return entries;
  }

  #isLeftOut(path: string): boolean {
    this.#ignored ??= this.#listIgnored();
    // The map itself is never a source, or writing a tag into it would make its sections stale.
    return this.#ignored.has(path) || isLeftOutByName(path);
  }

  #listIgnored(): ReadonlySet<string> {
    // Git walks the whole checkout to answer, so the size of its index is charged to the budget.
    const gitFolder = checkoutAt(this.root)?.git?.folder;
    if (gitFolder) this.budget.spend(0, statOf(join(gitFolder, 'index'))?.size);
    const args = ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'];
    return new Set(tryGit(this.root, [...WITHOUT_MONITOR, ...args])?.split('\0'));
  }
}

export function isLeftOutByName(path: string): boolean {
  return isMap(path) || path.startsWith(HISTORY_PATH) || TEMP_FILE_ENDING.test(path);
}

/** The arguments that turn off git's file monitor, a daemon behind a socket, which a hook must not start. */
export const WITHOUT_MONITOR = ['-c', 'core.fsmonitor=false'];
