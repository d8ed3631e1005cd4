// Staleness goes by content. File times only decide when content has to be read again.
import { sep } from 'node:path';
import { fileState, readBytes, statOf } from '../../storage/files.ts';
import { leadsOutside } from '../../storage/links.ts';
import { errorCode, UserError } from '../../util/errors.ts';
import { fingerprint } from '../../util/hash.ts';
import { clip, compareText } from '../../util/text.ts';
import { Budget } from './budget.ts';
import { type Listing, SourceLister } from './source-files.ts';

/** A larger file is told apart by its size alone. */
const MAX_HASHED_BYTES = 32 << 20;
const CARRIAGE_RETURN = 0x0d;
/** Stands for the hash of a file that is not there. */
export const NO_FILE = 'none';

interface Snapshot extends Omit<Listing, 'files' | 'watched'> {
  files: [path: string, state: string, hash: string][];
  watched: [path: string, state: string][];
}

export interface HashCache {
  sources: Record<string, Snapshot>;
  /** By a section's list of sources. */
  sections: Record<string, string>;
}

export interface SourcesHash {
  hash: string;
  /** The hash of one of the files that it is made of. */
  hashOfFile(path: string): string;
  /** What matches no file. */
  missing: string[];
  /** What was read out of sources such as `a.ts:1-20`. */
  meant: string[];
  /** The real names of sources that lie behind a link. */
  linked: string[];
  /** The sources that were taken as they stand. */
  literal: string[];
}

export class SourceHasher {
  /** Holds only what was asked for, so the entries of deleted sections fall away. */
  readonly cache: HashCache = { sources: Object.create(null), sections: Object.create(null) };
  isCacheChanged = false;
  readonly #root: string;
  readonly #previous: HashCache | undefined;
  readonly #lister: SourceLister;
  readonly #states = new Map<string, string>();
  /** Sources overlap, and a file is read once. */
  readonly #hashes = new Map<string, string>();
  readonly #moved: ReadonlySet<string> | undefined;
  readonly #budget: Budget;

  /** With `moved`, every other path is trusted to be as it was. */
  constructor(root: string, previous?: HashCache, moved?: readonly string[], budget = new Budget()) {
    this.#moved = moved && new Set(moved);
    this.#root = root;
    this.#previous = previous;
    this.#budget = budget;
    this.#lister = new SourceLister(root, budget);
  }

  /** The hash that stamps a section. Stamps are committed, so the method can never change. */
  async hashOf(sources: readonly string[]): Promise<SourcesHash> {
    const snapshots: Snapshot[] = [];
    let isUnchanged = true;
    for (const source of sources) {
      const before =
        this.#previous && Object.hasOwn(this.#previous.sources, source) ? this.#previous.sources[source] : undefined;
      const snapshot =
        this.cache.sources[source] ?? (before && this.#stillHolds(before) ? before : await this.#take(source, before));
      this.cache.sources[source] = snapshot;
      this.isCacheChanged ||= snapshot !== before;
      isUnchanged &&= snapshot === before;
      snapshots.push(snapshot);
    }
    const problem = snapshots.find((snapshot) => snapshot.problem)?.problem;
    if (problem) throw new UserError(problem);

    const key = `${sources.join('\n')}\n`;
    let hash = isUnchanged ? this.#previous?.sections[key] : undefined;
    if (hash === undefined) {
      const lines = new Set(
        snapshots.flatMap(({ files }) => files.map(([path, , content]) => `${path.normalize()}\0${content}\n`)),
      );
      hash = fingerprint(Buffer.from([...lines].sort(compareText).join('')));
      this.isCacheChanged = true;
    }
    this.cache.sections[key] = hash;
    return {
      hash,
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
      // Where two sources saw a path in different states, one is out of date, and no state may match.
      for (const [path, state] of [...files, ...watched])
        states.set(path, (states.get(path) ?? state) === state ? state : 'moved');
    }
    return [...states];
  }

  #stillHolds({ files, watched }: Snapshot): boolean {
    const isSame = (entry: readonly [string, string, ...string[]]): boolean =>
      this.#moved?.has(entry[0]) === false || this.#stateOf(entry[0]) === entry[1];
    return files.every(isSame) && watched.every(isSame);
  }

  async #take(source: string, before: Snapshot | undefined): Promise<Snapshot> {
    const known = new Map(before?.files.map(([path, state, hash]) => [`${path}\0${state}`, hash]));
    const holdsSameFiles =
      before?.watched.length && before.watched.every(([path, state]) => this.#stateOf(path) === state);
    try {
      const listing: Listing = holdsSameFiles
        ? { ...before, files: before.files.map(([path]) => path), watched: before.watched.map(([path]) => path) }
        : await this.#lister.list(source);
      return {
        ...listing,
        watched: listing.watched.map((path) => [path, this.#stateOf(path)]),
        files: listing.files.map((path) => [
          path,
          this.#stateOf(path),
          known.get(`${path}\0${this.#stateOf(path)}`) ?? this.#hashOfFile(path),
        ]),
      };
    } catch (error) {
      if (errorCode(error) === undefined) throw error;
      throw new UserError(`the source ${clip(source, 200)} cannot be read (${errorCode(error)}).`);
    }
  }

  #stateOf(path: string): string {
    let state = this.#states.get(path);
    if (state === undefined) {
      this.#budget.spend(1);
      state = sourceState(this.#root, path);
      this.#states.set(path, state);
    }
    return state;
  }

  #hashOfFile(path: string): string {
    const hash = this.#hashes.get(path) ?? this.#read(this.#root + sep + path);
    this.#hashes.set(path, hash);
    return hash;
  }

  #read(file: string): string {
    const stats = leadsOutside(file) ? undefined : statOf(file);
    if (!stats?.isFile()) return NO_FILE;
    if (stats.size > MAX_HASHED_BYTES) return `size ${stats.size}`;
    this.#budget.spend(1, stats.size);
    return hashOfContent(readBytes(file) ?? Buffer.alloc(0));
  }
}

/** Git changes line endings from one system to the next, and that is no change. */
export function hashOfContent(bytes: Buffer): string {
  return fingerprint(
    bytes.includes(CARRIAGE_RETURN) ? Buffer.from(bytes.toString('latin1').replaceAll('\r\n', '\n'), 'latin1') : bytes,
  );
}

/** A path that cannot be looked at, such as one that is too long to be a name, has the error for its state. */
export function sourceState(root: string, path: string): string {
  try {
    return fileState(root + sep + path);
  } catch (error) {
    return errorCode(error) ?? 'error';
  }
}
