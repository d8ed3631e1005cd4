// Hashes the content of a section's sources. File times only decide when a file has to be read again.
import { sep } from 'node:path';
import { fileState, readBytes, statOf } from '../../storage/files.ts';
import { leadsOutside } from '../../storage/symlink-guard.ts';
import { errorCode, UserError } from '../../util/errors.ts';
import { fingerprint } from '../../util/hash.ts';
import { clip, compareText } from '../../util/text.ts';
import { SourceLister, type SourceListing } from './source-files.ts';
import { WorkBudget } from './work-budget.ts';

/** A larger file is not read: its size stands in for its hash. */
const MAX_HASHED_BYTES = 32 << 20;
/** Stands for the hash of a file that is not there. */
export const NO_FILE = 'none';

interface Snapshot extends Omit<SourceListing, 'files' | 'watched'> {
  files: [path: string, state: string, hash: string][];
  watched: [path: string, state: string][];
}

export interface HashCache {
  sources: Record<string, Snapshot>;
  /** The combined hash of each section, keyed by its list of sources. */
  sections: Record<string, string>;
}

export type FileHashes = [path: string, hash: string][];

export interface SourcesHash {
  hash: string;
  files(): FileHashes;
  /** The content hash of one of the sources' files, or `NO_FILE`. */
  hashOfFile(path: string): string;
  /** The sources that match no file. */
  missing: string[];
  /** The paths that were parsed out of sources such as `a.ts:1-20`. */
  meant: string[];
  /** The real names of sources that lie behind a link. */
  linked: string[];
  /** The sources that needed no such parsing. */
  literal: string[];
}

export class SourceHasher {
  /** The cache for the next run. It holds only what this run hashed, so deleted sections drop out of it. */
  readonly cache: HashCache = { sources: Object.create(null), sections: Object.create(null) };
  isCacheChanged = false;
  readonly #lister: SourceLister;
  readonly #states = new Map<string, string>();
  /** Each file's hash, so that a file that several sources cover is read once. */
  readonly #hashes = new Map<string, string>();
  readonly #moved: ReadonlySet<string> | undefined;

  /** If `moved` is given, only those paths are examined, and all others are taken to be as in `previous`. */
  constructor(
    private readonly root: string,
    private readonly previous?: HashCache,
    moved?: readonly string[],
    private readonly budget = new WorkBudget(),
  ) {
    this.#moved = moved && new Set(moved);
    this.#lister = new SourceLister(root, budget);
  }

  /** Computes the hash that stamps a section. Stamps are committed, so the method can never change. */
  async hashOf(sources: readonly string[]): Promise<SourcesHash> {
    const snapshots: Snapshot[] = [];
    let isUnchanged = true;
    for (const source of sources) {
      const before =
        this.previous && Object.hasOwn(this.previous.sources, source) ? this.previous.sources[source] : undefined;
      const snapshot =
        this.cache.sources[source] ??
        (before && this.#isCurrent(before) ? before : await this.#takeSnapshot(source, before));
      this.cache.sources[source] = snapshot;
      this.isCacheChanged ||= snapshot !== before;
      isUnchanged &&= snapshot === before;
      snapshots.push(snapshot);
    }
    const problem = snapshots.find((snapshot) => snapshot.problem)?.problem;
    if (problem) throw new UserError(problem);

    const files = (): FileHashes =>
      snapshots.flatMap((each) => each.files.map(([path, , content]): [string, string] => [path, content]));
    const key = `${sources.join('\n')}\n`;
    let hash = isUnchanged ? this.previous?.sections[key] : undefined;
    if (hash === undefined) {
      hash = combinedHash(files());
      this.isCacheChanged = true;
    }
    this.cache.sections[key] = hash;
    return {
      hash,
      files,
      hashOfFile: (path) => snapshots.flatMap(({ files }) => files).find(([name]) => name === path)?.[2] ?? NO_FILE,
      missing: sources.flatMap((source, at) =>
        snapshots[at]?.files.length ? (snapshots[at].unmatched ?? []) : source,
      ),
      meant: snapshots.flatMap(({ meant }) => meant ?? []),
      linked: snapshots.flatMap(({ linked }) => linked ?? []),
      literal: sources.filter((_, at) => !snapshots[at]?.meant),
    };
  }

  /** Every path that the hashes depend on, with its state when it was read. */
  watchedStates(): [path: string, state: string][] {
    const states = new Map<string, string>();
    for (const { files, watched } of Object.values(this.cache.sources)) {
      // If two sources saw a path in different states, it gets a state that matches nothing, to force a new check.
      for (const [path, state] of [...files, ...watched])
        states.set(path, (states.get(path) ?? state) === state ? state : 'moved');
    }
    return [...states];
  }

  #isCurrent({ files, watched }: Snapshot): boolean {
    const isSame = (entry: readonly [string, string, ...string[]]): boolean =>
      this.#moved?.has(entry[0]) === false || this.#stateOf(entry[0]) === entry[1];
    return files.every(isSame) && watched.every(isSame);
  }

  async #takeSnapshot(source: string, before: Snapshot | undefined): Promise<Snapshot> {
    const known = new Map(before?.files.map(([path, state, hash]) => [`${path}\0${state}`, hash]));
    const holdsSameFiles =
      before?.watched.length && before.watched.every(([path, state]) => this.#stateOf(path) === state);
    try {
      const listing: SourceListing = holdsSameFiles
        ? { ...before, files: before.files.map(([path]) => path), watched: before.watched.map(([path]) => path) }
        : await this.#lister.list(source);
      const hashOf = (path: string): string => known.get(`${path}\0${this.#stateOf(path)}`) ?? this.#hashOfFile(path);
      return {
        ...listing,
        watched: listing.watched.map((path) => [path, this.#stateOf(path)]),
        files: listing.files.map((path) => [path, this.#stateOf(path), hashOf(path)]),
      };
    } catch (error) {
      if (errorCode(error) === undefined) throw error;
      throw new UserError(`the source ${clip(source, 200)} cannot be read (${errorCode(error)}).`);
    }
  }

  #stateOf(path: string): string {
    if (!this.#states.has(path)) this.budget.spend(1);
    const state = this.#states.get(path) ?? sourceState(this.root, path);
    this.#states.set(path, state);
    return state;
  }

  #hashOfFile(path: string): string {
    const hash = this.#hashes.get(path) ?? this.#read(this.root + sep + path);
    this.#hashes.set(path, hash);
    return hash;
  }

  #read(file: string): string {
    const stats = leadsOutside(file) ? undefined : statOf(file);
    if (!stats?.isFile()) return NO_FILE;
    if (stats.size > MAX_HASHED_BYTES) return `size ${stats.size}`;
    this.budget.spend(1, stats.size);
    return hashOfContent(readBytes(file) ?? Buffer.alloc(0));
  }
}

export function combinedHash(files: FileHashes): string {
  const lines = new Set(files.map(([path, content]) => `${path.normalize()}\0${content}\n`));
  return fingerprint(Buffer.from([...lines].sort(compareText).join('')));
}

/** Hashes content with CRLF read as LF, since git changes line endings from one system to the next. */
export function hashOfContent(bytes: Buffer): string {
  return fingerprint(Buffer.from(bytes.toString('latin1').replaceAll('\r\n', '\n'), 'latin1'));
}

/** A source's `fileState`, or the error's code if the path cannot be examined, as when its name is too long. */
export function sourceState(root: string, path: string): string {
  try {
    return fileState(root + sep + path);
  } catch (error) {
    return errorCode(error) ?? 'error';
  }
}
