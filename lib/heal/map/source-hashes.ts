// Staleness goes by content. File times only decide when content has to be read again.
import { readFileSync } from 'node:fs';
import { sep } from 'node:path';
import { fileState, statOf, unlessMissing } from '../../base/files.ts';
import { fingerprint } from '../../base/hash.ts';
import { compareText } from '../../base/text.ts';
import { SourceLister } from './source-files.ts';

/** A larger file is told apart by its size alone. */
const MAX_HASHED_BYTES = 32 << 20;
const CARRIAGE_RETURN = 0x0d;

interface Snapshot {
  files: [path: string, state: string, hash: string][];
  watched: [path: string, state: string][];
}

export interface HashCache {
  sources: Record<string, Snapshot>;
  /** By a section's list of sources. */
  sections: Record<string, string>;
}

export class SourceHasher {
  /** Holds only what was asked for, so the entries of deleted sections fall away. */
  readonly cache: HashCache = { sources: Object.create(null), sections: Object.create(null) };
  isCacheChanged = false;
  readonly #root: string;
  readonly #previous: HashCache | undefined;
  readonly #lister: SourceLister;
  readonly #states = new Map<string, string>();
  readonly #moved: ReadonlySet<string> | undefined;

  /** With `moved`, every other path is trusted to be as it was. */
  constructor(root: string, previous?: HashCache, moved?: readonly string[]) {
    this.#moved = moved && new Set(moved);
    this.#root = root;
    this.#previous = previous;
    this.#lister = new SourceLister(root);
  }

  /** The hash that stamps a section. Stamps are committed, so the method can never change. */
  async hashOf(sources: readonly string[]): Promise<{ hash: string; missing: string[] }> {
    const snapshots: Snapshot[] = [];
    let isUnchanged = true;
    for (const source of sources) {
      const before =
        this.#previous && Object.hasOwn(this.#previous.sources, source) ? this.#previous.sources[source] : undefined;
      const snapshot =
        this.cache.sources[source] ?? (before && this.#stillHolds(before) ? before : await this.#take(source, before));
      this.cache.sources[source] = snapshot;
      isUnchanged &&= snapshot === before;
      snapshots.push(snapshot);
    }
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
    return { hash, missing: sources.filter((_, at) => snapshots[at]?.files.length === 0) };
  }

  /** Every path that the hashes depend on, with its state when it was read. */
  watchedStates(): [path: string, state: string][] {
    const entries = Object.values(this.cache.sources).flatMap(({ files, watched }) => [...files, ...watched]);
    return entries.map(([path, state]) => [path, state]);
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
    const { files, watched } = holdsSameFiles
      ? { files: before.files.map(([path]) => path), watched: before.watched.map(([path]) => path) }
      : await this.#lister.list(source);
    return {
      watched: watched.map((path) => [path, this.#stateOf(path)]),
      files: files.map((path) => [
        path,
        this.#stateOf(path),
        known.get(`${path}\0${this.#stateOf(path)}`) ?? this.#read(path),
      ]),
    };
  }

  #stateOf(path: string): string {
    let state = this.#states.get(path);
    if (state === undefined) {
      state = fileState(this.#root + sep + path);
      this.#states.set(path, state);
    }
    return state;
  }

  #read(path: string): string {
    const file = this.#root + sep + path;
    const stats = statOf(file);
    if (!stats?.isFile()) return 'none';
    if (stats.size > MAX_HASHED_BYTES) return `size ${stats.size}`;
    // Git changes line endings from one system to the next, and that is no change.
    const bytes = unlessMissing(() => readFileSync(file)) ?? Buffer.alloc(0);
    return fingerprint(
      bytes.includes(CARRIAGE_RETURN)
        ? Buffer.from(bytes.toString('latin1').replaceAll('\r\n', '\n'), 'latin1')
        : bytes,
    );
  }
}
