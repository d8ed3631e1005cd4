// "Exactly once" without a lock: every contender appends a line, and the first line with the key wins.
import { join } from 'node:path';
import { shortHash } from '../util/hash.ts';
import { listFolder, statOf, writeWhole } from './files.ts';
import { appendLines, tailBytes, tailLines } from './log.ts';

/** Only this much of a shard is read. Over 256 shards, that remembers the last 400,000 claims. */
const SHARD_TAIL_BYTES = 64 * 1024;

interface Claim {
  owner: string;
  at: number;
}

export class Claims {
  readonly #folder: string;

  constructor(folder: string) {
    this.#folder = folder;
  }

  /** True for one caller only. With `forMs`, the key can be won again after that long. Throws if it cannot be stored. */
  take(key: string, owner: string, now: Date, forMs = Number.POSITIVE_INFINITY): boolean {
    const hash = shortHash(key, 13);
    const file = this.#shardOf(hash);
    const holder = (): string | undefined => {
      const tail = tailBytes(file, SHARD_TAIL_BYTES);
      if (!tail) return undefined;
      for (let at = tail.indexOf(hash); at !== -1; at = tail.indexOf(hash, at + 1)) {
        const end = tail.indexOf('\n', at);
        if (end === -1) break;
        const line = tail.subarray(at, end).toString();
        if (now.getTime() - parse(line).at < forMs) return line;
      }
      return undefined;
    };
    if (holder() !== undefined) return false;
    const mine = format(hash, owner, now);
    appendLines(file, [mine]);
    const winner = holder();
    // A disk that fills up may take half a line without an error.
    if (winner === undefined) throw new Error(`a claim could not be stored in ${file}`);
    return winner === mine;
  }

  /** For many keys at once, where no contender is expected. Nothing is stored until `save`. */
  inBulk(now: Date): BulkClaims {
    const shards = new Map<string, { owners: Map<string, string>; added: string[] }>();
    return {
      take: (key, owner) => {
        const hash = shortHash(key, 13);
        const file = this.#shardOf(hash);
        const shard = shards.get(file) ?? { owners: ownersIn(file), added: [] };
        shards.set(file, shard);
        const holder = shard.owners.get(hash);
        if (holder !== undefined) return holder === ownerTag(owner) ? 'held' : 'foreign';
        shard.owners.set(hash, ownerTag(owner));
        shard.added.push(format(hash, owner, now));
        return 'new';
      },
      save: () => {
        for (const [file, { added }] of shards) if (added.length > 0) appendLines(file, added.splice(0));
      },
    };
  }

  /** Drops the lines that are too old to be read. */
  trim(): void {
    for (const name of listFolder(this.#folder)) {
      const file = join(this.#folder, name);
      if ((statOf(file)?.size ?? 0) > 1.5 * SHARD_TAIL_BYTES) {
        writeWhole(file, `${tailLines(file, SHARD_TAIL_BYTES).join('\n')}\n`);
      }
    }
  }

  #shardOf(hash: string): string {
    return `${this.#folder}/${hash.slice(-2)}`;
  }
}

export interface BulkClaims {
  take(key: string, owner: string): 'new' | 'held' | 'foreign';
  save(): void;
}

function ownerTag(owner: string): string {
  return shortHash(owner, 6);
}

function format(hash: string, owner: string, now: Date): string {
  return `${hash} ${ownerTag(owner)} ${now.getTime().toString(36)} ${process.pid.toString(36)}`;
}

function parse(line: string): Claim {
  const [, owner = '', at = ''] = line.split(' ');
  return { owner, at: Number.parseInt(at, 36) };
}

function ownersIn(file: string): Map<string, string> {
  const newestFirst = tailLines(file, SHARD_TAIL_BYTES).reverse();
  return new Map(newestFirst.map((line) => [line.slice(0, 13), parse(line).owner]));
}
