// Asks git what is uncommitted in the map and its sources, without taking any of git's locks.

import { posix } from 'node:path';
import { gitBytes, tryGit } from '../../git/queries.ts';
import { isWithin } from '../../util/portable-path.ts';
import { parseSections } from './sections.ts';
import { globBase, isLeftOutByName, isOutsideCheckout, nameInGit, WITHOUT_MONITOR } from './source-files.ts';
import { hashOfContent, NO_FILE } from './source-hashes.ts';

/** With longer paths than this in all, git is asked about the whole checkout. Windows limits a command's length. */
const MAX_PATHSPEC_CHARACTERS = 24_000;
const STATUS = [...WITHOUT_MONITOR, 'status', '--porcelain', '-z', '--no-renames', '--ignore-submodules=dirty'];

/** Git's two status letters for each changed path. Undefined when git cannot say. */
function statusOf(root: string, args: readonly string[]): Map<string, string> | undefined {
  const entries = tryGit(root, [...STATUS, ...args])
    ?.split('\0')
    .filter(Boolean);
  return entries && new Map(entries.map((entry) => [entry.slice(3), entry.slice(0, 2)]));
}

export function changedTrackedFiles(root: string): Map<string, string> | undefined {
  return statusOf(root, ['--untracked-files=no']);
}

/** The file as git's index has it. Undefined where git does not track it. */
export function indexedBytes(root: string, name: string): Buffer | undefined {
  return isOutsideCheckout(name) ? undefined : gitBytes(root, [...WITHOUT_MONITOR, 'cat-file', 'blob', `:0:${name}`]);
}

export class UncommittedChanges {
  #indexed: { tagged: ReadonlySet<string> | undefined } | undefined;

  private constructor(
    private readonly root: string,
    private readonly map: string,
    private readonly status: ReadonlyMap<string, string>,
  ) {}

  /** Runs `git status` on the map and these sources. Undefined if git fails, or the map has a merge conflict. */
  static of(root: string, mapName: string, sources: readonly string[]): UncommittedChanges | undefined {
    const map = nameInGit(root, mapName);
    const bases = sources.map((source) => posix.normalize(source)).map((path) => globBase(path) ?? path);
    const paths = [...new Set([map, ...bases])].filter((path) => !isOutsideCheckout(path) && !path.includes('\0'));
    const pathspec = paths.join(' ').length > MAX_PATHSPEC_CHARACTERS ? [] : paths;
    const status = statusOf(root, ['--untracked-files=all', '--', ...pathspec]);
    return status && !/U|AA|DD/.test(status.get(map) ?? '') ? new UncommittedChanges(root, map, status) : undefined;
  }

  /** Finds a file that these sources cover and that is edited, staged, new or deleted. */
  async fileAmong(sources: readonly string[]): Promise<string | undefined> {
    const paths = sources.map((source) => posix.normalize(source));
    const named = paths.find((path) => path !== this.map && this.status.has(path));
    if (named) return named;
    const changed = [...this.status.keys()].filter((file) => !isLeftOutByName(file) && file !== this.map);
    for (const path of changed.length > 0 ? paths : []) {
      const matches = globBase(path) === undefined ? undefined : (await import('../../util/glob.ts')).globMatcher(path);
      const covered = changed.find((file) => path === '.' || isWithin(path, file) || matches?.(file));
      if (covered) return covered;
    }
    return undefined;
  }

  hashInIndex(file: string): string {
    const bytes = indexedBytes(this.root, file);
    return bytes ? hashOfContent(bytes) : NO_FILE;
  }

  /** Whether the index has this section with a tag. Undefined where git does not track the map. */
  isTaggedInIndex(key: string): boolean | undefined {
    if (!this.#indexed) {
      const text = indexedBytes(this.root, this.map)?.toString('utf8');
      const tagged = parseSections(text && /\[stale\]/i.test(text) ? text : '').filter((section) => section.tagged);
      this.#indexed = { tagged: text === undefined ? undefined : new Set(tagged.map((section) => section.key)) };
    }
    return this.#indexed.tagged?.has(key);
  }
}
