import type { Activity } from '../hosts/activity.ts';
import type { SessionFiles } from '../hosts/host.ts';
import { HOST_TITLES } from '../hosts/host-names.ts';
import { type Episode, isSaying } from '../pain/episode.ts';
import { joinAlike } from '../pain/ledger/join-alike.ts';
import { memoryTables, type Pain, PainTally } from '../pain/ledger/tally.ts';
import { replaySessions } from '../pain/replay-sessions.ts';
import type { RuleRoute } from '../pain/timeline.ts';
import type { Config } from '../project/config/schema.ts';
import { countUnread, type UnreadCalls } from '../project/diagnostics/unread-calls.ts';
import type { Project } from '../project/project.ts';
import { cureFinder, resolutionsOf, standingFixes } from '../remedies/fixes/in-force.ts';
import { Instructions } from '../remedies/instructions/instruction-files.ts';
import { outcomesIn } from '../remedies/lessons/lesson.ts';
import type { LessonEvidence } from '../remedies/lessons/lesson-status.ts';
import { verifierFor } from '../remedies/lessons/verify.ts';
import { addContradictions, emptySummary } from '../remedies/trials/summary.ts';
import { numericHash } from '../util/hash.ts';
import { Backtest, type BacktestReport } from './backtest.ts';
import { FailureCosts, type FailureTotals } from './failure-cost.ts';
import { type FixReport, reportFixes } from './fixes.ts';
import { type PainReport, reportPains } from './pain-report.ts';
import { isRecurring, type SessionPain } from './trend.ts';

export interface ScanReport {
  sessions: number;
  sessionsByHost: Record<string, number>;
  calls: number;
  searches: number;
  failures: FailureTotals;
  pains: (PainReport & { callIds: string[] })[];
  /** Transcript lines that could not be read. */
  skippedLines: number;
  /** The calls that could not be read in full, by tool and reason. */
  unreadCalls: UnreadCalls[];
  fixes: FixReport[];
  /** Why each instruction file that could not be read was left out. */
  unreadFiles: string[];
  backtest?: BacktestReport;
}

export interface ScanOptions {
  onBytes?(count: number): void;
  onSession?(session: SessionPain): void;
  onEpisode?(episode: Episode): void;
  routes?: readonly RuleRoute[];
  backtest?: boolean;
  onEnd?(pains: Pain[], evidence: LessonEvidence): void;
  /** The project whose instruction files are searched for causes. */
  project?: Project;
  /** The sessions are the project's own, so lessons are checked against its checkout, and its fixes count. */
  areOwn?: boolean;
}

/** Reads past sessions, oldest first, and writes nothing. */
export function scan(sessions: readonly SessionFiles[], config: Config, options: ScanOptions = {}): ScanReport {
  const backtest = options.backtest ? new Backtest(config) : undefined;
  const tables = memoryTables();
  const tally = new PainTally(tables, config.tickets);
  const totals = { calls: 0, searches: 0, skippedLines: 0 };
  const unread: Omit<UnreadCalls, 'count'>[] = [];
  const costs = new FailureCosts();
  const trials = emptySummary();
  const callIds = new Map<string, string[]>();
  const own = options.areOwn ? options.project : undefined;
  const struck: Pick<Episode, 'pain' | 'at'>[] = [];
  const workingStarts: number[] = [];
  const seen = new Set<number>();
  const isOwn = (activity: Activity): boolean => {
    const hash = numericHash(activity.id);
    if (seen.has(hash)) return false;
    seen.add(hash);
    if (activity.type === 'call') totals.calls++;
    return true;
  };
  for (const replayed of replaySessions(sessions, config.detect, { ...options, isOwn, onEvent: costs.onEvent })) {
    totals.skippedLines += replayed.damagedLines;
    if (replayed.agents.some((events) => events.some(({ type }) => type === 'call')))
      workingStarts.push(Date.parse(replayed.session.startedAt));
    for (const events of replayed.agents) {
      for (const event of events) {
        if (event.type !== 'call') continue;
        totals.searches += event.searches?.length ?? 0;
        if (event.unread) unread.push({ tool: event.tool, reason: event.unread });
      }
    }
    // The episodes are copied, since a substring of a long output would keep all of that output in memory.
    const episodes = structuredClone(replayed.episodes);
    backtest?.add({ ...replayed, episodes });
    costs.add(replayed);
    for (const [at, detected] of episodes.entries()) {
      const episode = joinAlike(tally, detected);
      episodes[at] = episode;
      tally.apply({ type: 'episode', ...episode });
      options.onEpisode?.(episode);
      struck.push({ pain: episode.pain, at: episode.at });
      if (!callIds.has(episode.pain)) callIds.set(episode.pain, []);
      if (!isSaying(episode)) callIds.get(episode.pain)?.push(...episode.calls);
    }
    addContradictions(trials, outcomesIn(replayed.agents.flat(), [tally]).contradicted, tally);
    options.onSession?.({
      startedAt: replayed.session.startedAt,
      episodes: episodes.map(({ pain, wasted }) => ({ pain, wasted })),
    });
    tables.sessions.clear();
  }
  const { calls, searches, skippedLines } = totals;
  const instructions = options.project && new Instructions(options.project);
  const verify = own ? verifierFor(own.checkout.root) : () => undefined;
  const evidence = {
    tally,
    trials,
    config,
    rules: [],
    verify,
    instructions,
    curedBy: own && cureFinder(own, instructions),
  };
  const fixes = own ? standingFixes(own) : [];
  for (const record of resolutionsOf(fixes, tally)) tally.apply(record);
  options.onEnd?.([...tables.pains.values()], evidence);
  const pains = reportPains(tables.pains.values(), evidence).map((pain) => ({
    ...pain,
    callIds: callIds.get(pain.id) ?? [],
  }));
  const recurring = new Map(pains.filter(isRecurring).map((pain) => [pain.id, pain]));
  const failures = costs.totals(
    (id) => recurring.has(id),
    (id) => Boolean(recurring.get(id)?.lesson),
  );
  return {
    sessions: sessions.length,
    sessionsByHost: Object.fromEntries(
      Object.keys(HOST_TITLES).map((name) => [name, sessions.filter(({ host }) => host === name).length]),
    ),
    calls,
    searches,
    failures,
    pains,
    skippedLines,
    unreadCalls: countUnread(unread),
    fixes: reportFixes(fixes, struck, workingStarts, evidence),
    unreadFiles: instructions?.problems ?? [],
    backtest: backtest?.report(),
  };
}
