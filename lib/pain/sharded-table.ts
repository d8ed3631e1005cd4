import { join } from 'node:path';
import { readText, writeCache } from '../base/files.ts';
import { shortHash } from '../base/hash.ts';
import { parseJson } from '../base/log.ts';
import type { Table } from './tally.ts';

export class DamagedShard extends Error {}

/** A table spread over 256 files, so that a hook reads and writes only a sliver of it. */
export class ShardedTable<T> implements Table<T> {
  readonly #folder: string;
  readonly #shards = new Map<string, Map<string, T>>();
  readonly #changed = new Set<string>();

  constructor(folder: string) {
    this.#folder = folder;
  }

  get(key: string): T | undefined {
    return this.#shard(shortHash(key, 2)).get(key);
  }

  set(key: string, value: T): void {
    const name = shortHash(key, 2);
    this.#shard(name).set(key, value);
    this.#changed.add(name);
  }

  save(): void {
    for (const name of this.#changed) writeCache(join(this.#folder, `${name}.json`), [...this.#shard(name)]);
    this.#changed.clear();
  }

  #shard(name: string): Map<string, T> {
    let shard = this.#shards.get(name);
    if (!shard) {
      const entries = parseJson(readText(join(this.#folder, `${name}.json`)) ?? '[]');
      if (!Array.isArray(entries)) throw new DamagedShard(`${this.#folder} is damaged`);
      shard = new Map(entries as [string, T][]);
      this.#shards.set(name, shard);
    }
    return shard;
  }
}
