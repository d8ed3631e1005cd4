import type { Activity } from '../hosts/activity.ts';
import type { SessionFiles } from '../hosts/host.ts';
import { memoryTables, PainTally } from '../pain/ledger/tally.ts';
import { replaySessions } from '../pain/replay-sessions.ts';
import type { RuleRoute } from '../pain/timeline.ts';
import type { Config } from '../project/config/schema.ts';
import { numericHash } from '../util/hash.ts';
import { Backtest, type BacktestReport } from './backtest.ts';
import { type PainReport, reportPains } from './pain-report.ts';
import type { SessionPain } from './trend.ts';

export interface ScanReport {
  sessions: number;
  calls: number;
  searches: number;
  pains: PainReport[];
  /** Transcript lines that could not be read. */
  skippedLines: number;
  backtest?: BacktestReport;
}

export interface ScanOptions {
  onBytes?(count: number): void;
  onSession?(session: SessionPain): void;
  routes?: readonly RuleRoute[];
  backtest?: boolean;
}

/** Reads past sessions, oldest first, and writes nothing. */
export function scan(sessions: readonly SessionFiles[], config: Config, options: ScanOptions = {}): ScanReport {
  const backtest = options.backtest ? new Backtest(config) : undefined;
  const tables = memoryTables();
  const tally = new PainTally(tables, config.tickets);
  const totals = { calls: 0, searches: 0, skippedLines: 0 };
  const seen = new Set<number>();
  const isOwn = (activity: Activity): boolean => {
    const hash = numericHash(activity.id);
    if (seen.has(hash)) return false;
    seen.add(hash);
    if (activity.type === 'call') totals.calls++;
    return true;
  };
  for (const replayed of replaySessions(sessions, config.detect, { ...options, isOwn })) {
    totals.skippedLines += replayed.damagedLines;
    for (const events of replayed.agents) {
      for (const event of events) if (event.type === 'call') totals.searches += event.searches?.length ?? 0;
    }
    // The episodes are copied, since a substring of a long output would keep all of that output in memory.
    const episodes = structuredClone(replayed.episodes);
    backtest?.add({ ...replayed, episodes });
    for (const episode of episodes) tally.apply({ type: 'episode', ...episode });
    options.onSession?.({
      startedAt: replayed.session.startedAt,
      episodes: episodes.map(({ pain, wasted }) => ({ pain, wasted })),
    });
    tables.sessions.clear();
  }
  const { calls, searches, skippedLines } = totals;
  const pains = reportPains(tables.pains.values(), tally);
  return { sessions: sessions.length, calls, searches, pains, skippedLines, backtest: backtest?.report() };
}
