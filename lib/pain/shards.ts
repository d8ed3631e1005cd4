import { overwrite, readText } from '../base/files.ts';
import { numericHash } from '../base/hash.ts';
import { parseJson } from '../base/log.ts';
import type { Table } from './tally.ts';

export class DamagedShard extends Error {}

/** Tables spread over 1,024 files by key, so that a hook reads and writes only a sliver of them. */
export class Shards {
  readonly #folder: string;
  readonly #loaded = new Map<string, Map<string, unknown>>();
  readonly #changed = new Set<string>();

  constructor(folder: string) {
    this.#folder = folder;
  }

  table<T>(name: string): Table<T> {
    return {
      get: (key) => this.#shard(this.#fileOf(key)).get(`${name} ${key}`) as T | undefined,
      set: (key, value) => {
        const file = this.#fileOf(key);
        this.#shard(file).set(`${name} ${key}`, value);
        this.#changed.add(file);
      },
    };
  }

  /** Writes in place: the ledger's stamp is what says that the shards are whole. */
  save(): void {
    for (const file of this.#changed) overwrite(file, JSON.stringify([...this.#shard(file)]));
    this.#changed.clear();
  }

  #fileOf(key: string): string {
    return `${this.#folder}/${numericHash(key) % 1024}.json`;
  }

  #shard(file: string): Map<string, unknown> {
    let shard = this.#loaded.get(file);
    if (!shard) {
      const entries = parseJson(readText(file) ?? '[]');
      if (!Array.isArray(entries)) throw new DamagedShard(`${file} is damaged`);
      shard = new Map(entries as [string, unknown][]);
      this.#loaded.set(file, shard);
    }
    return shard;
  }
}
