// Lets exactly one process do a thing, without a lock: each appends a line, and the first line with the key wins.
import { join } from 'node:path';
import { shortHash } from '../util/hash.ts';
import { listFolder, statOf, writeAtomic } from './files.ts';
import { appendLines } from './line-log.ts';
import { tailLines } from './read-lines.ts';

/** Only this much of each shard file's end is read. Over 256 shards, that covers the last 400,000 claims. */
const SHARD_TAIL_BYTES = 64 * 1024;

export class Claims {
  readonly #folder: string;

  constructor(folder: string) {
    this.#folder = folder;
  }

  /** Claims a key, and returns true to one caller only. It expires after `forMs`. Throws if it cannot be stored. */
  take(key: string, owner: string, now: Date, forMs = Number.POSITIVE_INFINITY): boolean {
    const hash = shortHash(key, 13);
    const file = this.#shardOf(hash);
    const holder = (): string | undefined =>
      tailLines(file, SHARD_TAIL_BYTES).find(
        (line) => line.startsWith(hash) && now.getTime() - claimedAt(line) < forMs,
      );
    if (holder() !== undefined) return false;
    const mine = claimLine(hash, owner, now);
    appendLines(file, [mine]);
    const winner = holder();
    // A disk that fills up may take half a line without an error.
    if (winner === undefined) throw new Error(`a claim could not be stored in ${file}`);
    return winner === mine;
  }

  /** Claims many keys at once, where no other process is expected to compete. Nothing is stored until `save`. */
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
        shard.added.push(claimLine(hash, owner, now));
        return 'new';
      },
      save: () => {
        for (const [file, { added }] of shards) if (added.length > 0) appendLines(file, added.splice(0));
      },
    };
  }

  /** Shortens each large shard file to the part that is still read. */
  trim(): void {
    for (const name of listFolder(this.#folder)) {
      const file = join(this.#folder, name);
      if ((statOf(file)?.size ?? 0) > 1.5 * SHARD_TAIL_BYTES) {
        writeAtomic(file, `${tailLines(file, SHARD_TAIL_BYTES).join('\n')}\n`);
      }
    }
  }

  #shardOf(hash: string): string {
    return `${this.#folder}/${hash.slice(-2)}`;
  }
}

interface BulkClaims {
  /** `held` means that this owner had the key already, and `foreign` that another one has it. */
  take(key: string, owner: string): 'new' | 'held' | 'foreign';
  save(): void;
}

function ownerTag(owner: string): string {
  return shortHash(owner, 6);
}

function claimLine(hash: string, owner: string, now: Date): string {
  return `${hash} ${ownerTag(owner)} ${now.getTime().toString(36)} ${process.pid.toString(36)}`;
}

function claimedAt(line: string): number {
  return Number.parseInt(line.split(' ')[2] ?? '', 36);
}

/** The owner's tag for each key's hash in a shard. The earliest line with a hash wins. */
function ownersIn(file: string): Map<string, string> {
  const newestFirst = tailLines(file, SHARD_TAIL_BYTES).reverse();
  return new Map(newestFirst.map((line) => [line.slice(0, 13), line.split(' ')[1] ?? '']));
}
