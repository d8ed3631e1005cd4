// Reads and appends to the pain ledger. An index caches the ledger's totals, and is rebuilt when it cannot be trusted.
import { rmSync } from 'node:fs';
import { bestEffortAsync, recordFault } from '../../project/diagnostics/faults.ts';
import type { Project } from '../../project/project.ts';
import { fileState, overwrite, readCache, statOf } from '../../storage/files.ts';
import { pruneFolder } from '../../storage/folders.ts';
import { appendLines } from '../../storage/line-log.ts';
import { withLock } from '../../storage/lock.ts';
import { holdsMark, type LogMark, markLog } from '../../storage/log-mark.ts';
import { forEachRecord } from '../../storage/read-lines.ts';
import type { Episode } from '../episode.ts';
import { LEDGER_VERSION, type LedgerRecord, parseLedgerRecord } from './records.ts';
import { DamagedShardError, Shards } from './shards.ts';
import { memoryTables, type Pain, PainTally, type TicketThreshold, type Topic } from './tally.ts';

/** Raise this when the tables' shapes or meanings change. */
const INDEX_VERSION = 6;
/** Worktrees may differ in what earns a ticket, and each such rule has an index of its own. */
const MAX_INDEXES = 8;

interface IndexStamp extends LogMark {
  /** The index's version and the ledger's inode. */
  basis: string;
  /** The ledger's size and file state when the stamp was written. */
  size: number;
  state: string;
}

export interface LedgerTransaction {
  tally: PainTally;
  /** Topics whose totals this transaction changed. */
  touched: Set<string>;
  add(record: LedgerRecord): void;
}

export function ledgerLine(record: LedgerRecord): string {
  return JSON.stringify({ v: LEDGER_VERSION, ...record });
}

export class Ledger {
  readonly file: string;
  readonly #project: Project;
  readonly #rule: TicketThreshold;

  constructor(project: Project, rule: TicketThreshold) {
    this.file = project.local('pain_ledger.jsonl');
    this.#project = project;
    this.#rule = rule;
  }

  /** Reads the totals without the lock. Gives undefined when the index is behind or damaged. */
  tryReadTotals<T>(look: (tally: PainTally) => T): T | undefined {
    const size = this.#size();
    if (size === 0) return look(new PainTally(memoryTables(), this.#rule));
    if (this.#indexedBytes() !== size) return undefined;
    try {
      return look(this.#tallyOn(new Shards(this.#index())));
    } catch (error) {
      if (error instanceof DamagedShardError) return undefined;
      throw error;
    }
  }

  /** Reads the totals, taking the lock only if the index has to catch up. If that fails, reads the whole ledger. */
  async readTotals<T extends object>(waitMs: number, look: (tally: PainTally) => T): Promise<T> {
    const indexed = await bestEffortAsync(
      { project: this.#project, now: new Date() },
      async () => this.tryReadTotals(look) ?? this.transact(waitMs, ({ tally }) => look(tally)),
    );
    return indexed ?? look((await this.readAll()).tally);
  }

  locked<T>(waitMs: number, work: () => Promise<T>): Promise<T> {
    return withLock(this.#project.local('ledger'), waitMs, work);
  }

  /** Runs `work` under the ledger's lock, with current totals, then appends the records that it added. */
  transact<T>(waitMs: number, work: (transaction: LedgerTransaction) => T): Promise<T> {
    return this.locked(waitMs, async () => {
      try {
        return this.#run(work, this.#indexedBytes());
      } catch (error) {
        if (error instanceof DamagedShardError) return this.#run(work, undefined);
        throw error;
      }
    });
  }

  /** Reads the whole ledger and writes nothing. This is for commands, since it is too slow for a hook. */
  async readAll(keepEpisodesOf: (pain: string) => boolean = () => false) {
    const tables = memoryTables();
    const tally = new PainTally(tables, this.#rule);
    const episodes = new Map<string, Episode>();
    let unreadable = 0;
    forEachRecord(this.file, (value) => {
      const record = parseLedgerRecord(value);
      if (!record) return void unreadable++;
      tally.apply(record);
      if (record.type === 'episode' && keepEpisodesOf(record.pain)) episodes.set(record.id, record);
      else if (record.type === 'episode') episodes.delete(record.id);
      else if (record.type === 'withdrawal') episodes.delete(record.episode);
    });
    const pains = [...tables.pains.values()].filter(({ count }) => count > 0);
    return { tally, pains, sessions: tables.sessions, episodes: [...episodes.values()], unreadable };
  }

  #run<T>(work: (transaction: LedgerTransaction) => T, indexed: number | undefined): T {
    if (indexed === undefined) {
      rmSync(this.#index(), { recursive: true, force: true });
      pruneFolder(this.#project.local('cache', 'index'), { newest: MAX_INDEXES - 1 });
    }
    const shards = new Shards(this.#index());
    const tally = this.#tallyOn(shards);
    const catchUp = (value: unknown): void => {
      const record = parseLedgerRecord(value);
      if (record) tally.apply(record);
    };
    let bytes = forEachRecord(this.file, catchUp, indexed ?? 0);

    const added: LedgerRecord[] = [];
    const touched = new Set<string>();
    const add = (record: LedgerRecord): void => {
      added.push(record);
      for (const topic of tally.apply(record)) touched.add(topic);
    };
    const result = work({ tally, touched, add });

    if (added.length > 0) {
      const appended = appendLines(this.file, added.map(ledgerLine));
      if (appended.wasTorn) recordFault(this.#project, 'torn-line', 'the ledger ended in half a line', new Date());
      bytes = appended.size;
    }
    if (bytes !== indexed) {
      // The stamp is blanked first, so that the index is rebuilt if we are killed during these writes.
      overwrite(this.#index('stamp.json'), '{}');
      shards.save();
      const ledger = { size: this.#size(), state: fileState(this.file), ...markLog(this.file, bytes) };
      overwrite(this.#index('stamp.json'), JSON.stringify({ basis: this.#basis(), ...ledger } satisfies IndexStamp));
    }
    return result;
  }

  #size(): number {
    return statOf(this.file)?.size ?? 0;
  }

  #index(...parts: string[]): string {
    return this.#project.local('cache', 'index', `${this.#rule.episodes}-in-${this.#rule.sessions}`, ...parts);
  }

  #basis(): string {
    return `${INDEX_VERSION} ${statOf(this.file)?.ino}`;
  }

  /** How many of the ledger's bytes the index covers. Undefined if the ledger has changed other than by appending. */
  #indexedBytes(): number | undefined {
    const stamp = readCache<IndexStamp>(this.#index('stamp.json'));
    if (stamp?.basis !== this.#basis()) return undefined;
    const isSameLedger =
      stamp.state === fileState(this.file) || (this.#size() > stamp.size && holdsMark(this.file, stamp));
    return isSameLedger ? stamp.bytes : undefined;
  }

  #tallyOn(shards: Shards): PainTally {
    const [pains, topics] = [shards.table<Pain>('pain'), shards.table<Topic>('topic')];
    return new PainTally(
      {
        pains,
        topics,
        sessions: shards.table('session'),
        rankings: shards.table('ranking'),
        words: shards.table('word'),
      },
      this.#rule,
    );
  }
}
