import { overwrite, readText } from '../../storage/files.ts';
import { numericHash } from '../../util/hash.ts';
import { parseJson } from '../../util/json.ts';
import type { TallyTable } from './tally.ts';

export class DamagedShardError extends Error {}

interface Shard {
  /** A blank line, then a line for each entry: its label and its JSON. */
  text: string;
  parsed: Map<string, unknown>;
  changed: Set<string>;
}

/** The ledger's index: tables spread over 1,024 files by key, so that a hook reads and parses only what it needs. */
export class Shards {
  readonly #folder: string;
  readonly #loaded = new Map<string, Shard>();

  constructor(folder: string) {
    this.#folder = folder;
  }

  table<T>(name: string): TallyTable<T> {
    const labelOf = (key: string): string => `\n${name} ${JSON.stringify(key)} `;
    return {
      get: (key) => entryOf(this.#shardOf(key), labelOf(key)) as T | undefined,
      set: (key, value) => {
        const shard = this.#shardOf(key);
        shard.parsed.set(labelOf(key), value);
        shard.changed.add(labelOf(key));
      },
    };
  }

  /** Writes the changed shards in place. That is safe because the index is trusted only once its stamp is written. */
  save(): void {
    for (const [file, shard] of this.#loaded) {
      if (shard.changed.size === 0) continue;
      let added = '';
      for (const label of shard.changed) {
        const at = shard.text.indexOf(label);
        if (at !== -1) shard.text = shard.text.slice(0, at) + shard.text.slice(shard.text.indexOf('\n', at + 1));
        added += label + JSON.stringify(shard.parsed.get(label));
      }
      shard.text = added + shard.text;
      shard.changed.clear();
      overwrite(file, shard.text);
    }
  }

  #shardOf(key: string): Shard {
    const file = `${this.#folder}/${numericHash(key) % 1024}.txt`;
    let shard = this.#loaded.get(file);
    if (!shard) {
      const text = readText(file) ?? '\n';
      if (!text.startsWith('\n') || !text.endsWith('\n')) throw new DamagedShardError(`${file} is damaged`);
      shard = { text, parsed: new Map(), changed: new Set() };
      this.#loaded.set(file, shard);
    }
    return shard;
  }
}

function entryOf({ text, parsed }: Shard, label: string): unknown {
  const at = parsed.has(label) ? -1 : text.indexOf(label);
  if (at !== -1) {
    const value = parseJson(text.slice(at + label.length, text.indexOf('\n', at + 1)));
    if (value === undefined) throw new DamagedShardError('an entry of the index is damaged');
    parsed.set(label, value);
  }
  return parsed.get(label);
}
