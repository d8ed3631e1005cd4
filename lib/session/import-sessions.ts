import { type Activity, isUnfinished } from '../hosts/activity.ts';
import type { SessionFiles } from '../hosts/host.ts';
import { type Episode, storableEpisodes } from '../pain/episode.ts';
import { Ledger } from '../pain/ledger/ledger.ts';
import { shareWithMachine } from '../pain/ledger/machine-log.ts';
import { recordReplayed } from '../pain/ledger/reconcile.ts';
import { replaySessions } from '../pain/replay-sessions.ts';
import type { Config } from '../project/config/schema.ts';
import { bestEffort } from '../project/diagnostics/faults.ts';
import { pausedAt } from '../project/pauses.ts';
import type { Project } from '../project/project.ts';
import { resolvePains } from '../remedies/fixes/apply-fix.ts';
import { resolutionsOf, standingFixes } from '../remedies/fixes/in-force.ts';
import { HabitRecorder } from '../remedies/habits/recorder.ts';
import { readRoutes } from '../remedies/rules/rule-index.ts';
import { TicketFiler } from '../remedies/tickets/ticket-filer.ts';
import { storeSummary, summariseTrials } from '../remedies/trials/summary.ts';
import { type TrialRecord, trialLog } from '../remedies/trials/trial-log.ts';
import { Claims } from '../storage/claims.ts';
import { statOf } from '../storage/files.ts';
import { LOCK_WAIT_MS } from '../storage/lock.ts';
import { startClaim } from './send-brief.ts';

/** The ledger's lock is released after this many sessions, so that running hooks get their turn. */
const SESSIONS_PER_TRANSACTION = 50;

export interface ImportOptions {
  onBytes?(count: number): void;
  /** The transcripts may come from another machine, so they teach nothing about this one. */
  isFromElsewhere?: boolean;
  /** Nobody asked for this import, so it leaves out what was purged. */
  isUpgrade?: boolean;
}

/**
 * Fills the ledger from past sessions, and returns how many episodes were new.
 * It files no tickets: those follow at later starts, one a session.
 */
export async function importSessions(
  project: Project,
  config: Config,
  sessions: readonly SessionFiles[],
  now: Date,
  { onBytes, isFromElsewhere, isUpgrade }: ImportOptions,
): Promise<number> {
  const ledger = new Ledger(project, config.tickets);
  const claims = new Claims(project.local('claims')).inBulk(now);
  const wasPaused = pausedAt(project);
  const waiting: { id: string; episodes: Episode[]; eventIds: Set<string> }[] = [];
  const starts: TrialRecord[] = [];
  let added = 0;
  const flush = (): Promise<void> =>
    ledger.transact(LOCK_WAIT_MS, (transaction) => {
      claims.save();
      trialLog(project).append(starts.splice(0));
      for (const { id, episodes, eventIds } of waiting) {
        added += recordReplayed(transaction, id, storableEpisodes(episodes, config), eventIds, now).length;
        if (!isFromElsewhere) bestEffort({ project, now }, () => shareWithMachine(project, id, episodes, 'some'));
      }
      new TicketFiler(project, transaction, now).refreshCounts();
      resolvePains(project, transaction, resolutionsOf(standingFixes(project), transaction.tally), now);
      waiting.length = 0;
    });

  const since = (isUpgrade && statOf(project.local('purged'))?.mtime.toISOString()) || '';
  const isOwn = (activity: Activity): boolean =>
    !isUnfinished(activity) &&
    !wasPaused(activity.at) &&
    activity.at >= since &&
    claims.take(activity.id, activity.session) !== 'foreign';
  const habits = new HabitRecorder(project, config);
  const options = { isOwn, onBytes, onEvent: habits.onEvent, routes: readRoutes(project) };
  for (const { session, episodes, agents } of replaySessions(sessions, config.detect, options)) {
    habits.record(session.id, agents);
    // Sessions without pain are logged too, or every pain would seem to occur in every session.
    const at = agents.flat().find(({ type }) => type === 'call')?.at;
    if (at && claims.take(startClaim(session.id), session.id) === 'new')
      starts.push({ type: 'start', session: session.id, at, shown: [], withheld: [] });
    waiting.push({ id: session.id, episodes, eventIds: new Set(agents.flat().map(({ id }) => id)) });
    if (waiting.length >= SESSIONS_PER_TRANSACTION) await flush();
  }
  await flush();
  storeSummary(
    project,
    await ledger.readTotals(LOCK_WAIT_MS, (tally) => summariseTrials(trialLog(project).read(), tally)),
  );
  return added;
}
