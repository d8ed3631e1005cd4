// What git has not committed of the map and its sources. Git runs here without taking any of its locks.

import { posix } from 'node:path';
import { gitBytes, tryGit } from '../../git/queries.ts';
import { isWithin } from '../../util/portable-path.ts';
import { parseSections } from './sections.ts';
import { globBase, isLeftOutByName, isOutside, nameInGit, WITHOUT_MONITOR } from './source-files.ts';
import { hashOfContent, NO_FILE } from './source-hashes.ts';

/** With more than this to name, git is asked about the whole checkout. Windows takes no longer a command. */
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
  return isOutside(name) ? undefined : gitBytes(root, [...WITHOUT_MONITOR, 'cat-file', 'blob', `:0:${name}`]);
}

export class Uncommitted {
  readonly #root: string;
  readonly #map: string;
  readonly #status: ReadonlyMap<string, string>;
  #indexed: { tagged: ReadonlySet<string> | undefined } | undefined;

  private constructor(root: string, map: string, status: ReadonlyMap<string, string>) {
    this.#root = root;
    this.#map = map;
    this.#status = status;
  }

  /** Undefined when git cannot say, or the map itself is in conflict. */
  static of(root: string, mapName: string, sources: readonly string[]): Uncommitted | undefined {
    const map = nameInGit(root, mapName);
    const bases = sources.map((source) => posix.normalize(source)).map((path) => globBase(path) ?? path);
    const paths = [...new Set([map, ...bases])].filter((path) => !isOutside(path) && !path.includes('\0'));
    const pathspec = paths.join(' ').length > MAX_PATHSPEC_CHARACTERS ? [] : paths;
    const status = statusOf(root, ['--untracked-files=all', '--', ...pathspec]);
    return status && !/U|AA|DD/.test(status.get(map) ?? '') ? new Uncommitted(root, map, status) : undefined;
  }

  /** A file that these sources cover and that is edited, staged, new or deleted. */
  async fileAmong(sources: readonly string[]): Promise<string | undefined> {
    const paths = sources.map((source) => posix.normalize(source));
    const named = paths.find((path) => path !== this.#map && this.#status.has(path));
    if (named) return named;
    const changed = [...this.#status.keys()].filter((file) => !isLeftOutByName(file) && file !== this.#map);
    for (const path of changed.length > 0 ? paths : []) {
      const matches = globBase(path) === undefined ? undefined : (await import('../../util/glob.ts')).globMatcher(path);
      const covered = changed.find((file) => path === '.' || isWithin(path, file) || matches?.(file));
      if (covered) return covered;
    }
    return undefined;
  }

  hashInIndex(file: string): string {
    const bytes = indexedBytes(this.#root, file);
    return bytes ? hashOfContent(bytes) : NO_FILE;
  }

  /** Whether the index has this section with a tag. Undefined where git does not track the map. */
  isTaggedInIndex(key: string): boolean | undefined {
    if (!this.#indexed) {
      const text = indexedBytes(this.#root, this.#map)?.toString('utf8');
      const tagged = parseSections(text && /\[stale\]/i.test(text) ? text : '').filter((section) => section.tagged);
      this.#indexed = { tagged: text === undefined ? undefined : new Set(tagged.map((section) => section.key)) };
    }
    return this.#indexed.tagged?.has(key);
  }
}
