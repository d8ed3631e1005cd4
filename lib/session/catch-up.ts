// Reads a session's transcript for what async hooks missed, and corrects what they could not know.

import { type Activity, isUnfinished } from '../hosts/activity.ts';
import type { Host } from '../hosts/host.ts';
import { hostNamed } from '../hosts/registry.ts';
import type { AgentEvent } from '../observe/event.ts';
import { replaySession } from '../observe/replay.ts';
import { detect } from '../pain/detect.ts';
import { storableEpisodes } from '../pain/episode.ts';
import { shareWithMachine } from '../pain/ledger/machine-log.ts';
import { recordReplayed } from '../pain/ledger/reconcile.ts';
import { appendSearchHistory, historyLines, recentHistory } from '../pain/search-history.ts';
import { SessionLog, type SessionNote } from '../pain/session-log.ts';
import { bestEffort } from '../project/diagnostics/faults.ts';
import { pausedAt } from '../project/pauses.ts';
import { HabitRecorder } from '../remedies/habits/recorder.ts';
import { TicketFiler } from '../remedies/tickets/ticket-filer.ts';
import { statOf } from '../storage/files.ts';
import { toPortable } from '../util/portable-path.ts';
import { DAY_MS } from '../util/time.ts';
import { reportBypasses } from './advisers/bypasses.ts';
import { recordOutages } from './advisers/outages.ts';
import type { HookContext } from './hook-context.ts';
import { prunePrivateFolders } from './retention.ts';
import { recordOutcome, reviewTrials } from './review-trials.ts';
import { reworkOldEvidence } from './rework-evidence.ts';
import { scoreSession } from './score-canaries.ts';

/** A larger transcript is not read. An async hook can outlive the host, so nothing else would stop it. */
const MAX_TRANSCRIPT_BYTES = 2 ** 30;
const MAX_SESSIONS_PER_START = 5;
const ABANDONED_AFTER_MS = 7 * DAY_MS;
const LAST_MOMENTS_MS = 60_000;

/** Catches up on the session that has just ended, scores it, and deletes its log. */
export async function catchUpEnded(context: HookContext): Promise<void> {
  context.noteSession();
  const note = context.log.note();
  const transcript = context.input.transcript ?? note?.transcript;
  if (note && transcript && statOf(transcript)?.isFile()) await catchUp(context, context.host, { ...note, transcript });
  else await recordOutcome(context, context.input.session, context.log.latestEvents());
  if (note) scoreSession(context, context.host, { ...note, transcript }, true);
  await context.updateMap();
  context.log.remove();
  context.claims.trim();
  await reviewTrials(context);
  prunePrivateFolders(context.project);
}

/** Catches up on other sessions whose end was never seen. Reading one that is still running does no harm. */
export async function catchUpOthers(context: HookContext): Promise<void> {
  // The start hook that the host waits for skips a large map, so this async hook checks it.
  await context.updateMap();
  await reworkOldEvidence(context);
  let read = 0;
  for (const log of SessionLog.all(context.project)) {
    const note = log.note();
    if (note?.id === context.input.session || read >= MAX_SESSIONS_PER_START) continue;
    const isAbandoned = context.now.getTime() - log.lastActiveMs() > ABANDONED_AFTER_MS;
    // The session may be another host's.
    const host = await hostNamed(note?.host);
    const readBytes = note && host && (await catchUp(context, host, note));
    if (note && host && readBytes !== undefined) {
      read++;
      scoreSession(context, host, note, false);
    }
    if (isAbandoned) log.remove();
    else if (note && readBytes !== undefined && log.note()) log.writeNote({ ...note, readBytes });
  }
  await reviewTrials(context);
}

/** Replays a transcript into the history and the ledger. Returns its size, or undefined if nothing is new. */
async function catchUp(context: HookContext, host: Host, note: SessionNote): Promise<number | undefined> {
  const { project, config, now } = context;
  if (!note.transcript || !statOf(note.transcript)?.isFile()) return undefined;
  const paths = host.transcriptPaths(note.transcript);
  const bytes = paths.reduce((sum, path) => sum + (statOf(path)?.size ?? 0), 0);
  if (bytes === note.readBytes) return undefined;
  if (bytes > MAX_TRANSCRIPT_BYTES) {
    context.fault('bad-input', 'a transcript is larger than 1 GB; `atlas scan --import` can still read it');
    return bytes;
  }

  const claims = context.claims.inBulk(now);
  const missed = new Set<string>();
  const files = host.groupSessions(paths).flatMap((session) => session.files);
  const wasPaused = pausedAt(project);
  const purgedAt = statOf(project.local('purged'))?.mtime.toISOString() ?? '';
  const isOwn = (activity: Activity): boolean => {
    // A call that is still running will be recorded by its own hook.
    if (isUnfinished(activity) || wasPaused(activity.at) || activity.at < purgedAt) return false;
    const claim = claims.take(activity.id, note.id);
    if (claim === 'new') missed.add(activity.id);
    return claim !== 'foreign';
  };
  const habits = new HabitRecorder(project, config);
  const { agents } = replaySession({ id: note.id, files }, toPortable(note.root), { isOwn, onEvent: habits.onEvent });
  claims.save();
  // As the host exits it kills async hooks, and one may have claimed its call but not yet written the history.
  const history = note.id === context.input.session ? recentHistory(project) : undefined;
  const wasCutShort = ({ id, at }: AgentEvent): boolean =>
    now.getTime() - Date.parse(at) < LAST_MOMENTS_MS && history?.includes(JSON.stringify(id)) === false;
  const lines = agents.flatMap((events) =>
    events
      .filter((event) => missed.has(event.id) || wasCutShort(event))
      .flatMap((event) => historyLines(events, event, config.detect.window)),
  );
  appendSearchHistory(project, lines, config.history.rotateKb);
  habits.record(note.id, agents);

  const events = agents.flat();
  const detected = agents.flatMap((own) => detect(own, config.detect, context.rules().routes));
  const episodes = storableEpisodes(detected, config);
  const hasNoMarks = context.ledger.tryReadTotals((tally) => tally.tables.sessions.get(note.id) === undefined);
  if (episodes.length > 0 || !hasNoMarks) {
    const fresh = await context.ledger.transact(context.waitMs, (transaction) => {
      const added = recordReplayed(transaction, note.id, episodes, new Set(events.map(({ id }) => id)), now);
      new TicketFiler(project, transaction, now).fileDueTickets(note.id, config.tickets.corrections ? added : []);
      bestEffort(context, () => shareWithMachine(project, note.id, episodes, 'all'));
      reportBypasses(context, transaction.tally, episodes);
      return added;
    });
    recordOutages(context, fresh);
  }
  await recordOutcome(context, note.id, events.length > 0 ? events : SessionLog.of(project, note.id).latestEvents());
  return bytes;
}
