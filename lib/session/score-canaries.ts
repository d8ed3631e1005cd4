// Scores a session that was offered a canary. Only its transcript has the order of turns, and interruptions.

import { type Activity, isUnfinished } from '../hosts/activity.ts';
import type { SessionNote } from '../pain/session-log.ts';
import { pausedAt } from '../project/pauses.ts';
import { offeredTo } from '../remedies/canaries/arms.ts';
import { recordInvocations } from '../remedies/canaries/scorecard.ts';
import type { Canary } from '../remedies/canaries/store.ts';
import { invocationsIn, type Moment } from '../remedies/canaries/turns.ts';
import { settle } from '../remedies/canaries/verdict.ts';
import { statOf } from '../storage/files.ts';
import { toPortable } from '../util/portable-path.ts';
import { compareText } from '../util/text.ts';
import type { HookContext } from './hook-context.ts';

/** `activity` has just happened, so the transcript may not hold it yet. */
export function scoreSoFar(
  context: HookContext,
  canaries: readonly Canary[],
  note: SessionNote,
  activity: Activity,
): void {
  const moments = momentsOf(context, note);
  if (!moments.some((moment) => 'id' in moment && moment.id === activity.id)) moments.push(activity);
  // A denied command fires no hook, so one that arrives cancelled was stopped by the user.
  if (activity.type === 'call' && activity.action.type === 'shell' && activity.result.status === 'cancelled')
    moments.push({ type: 'interruption', at: activity.at });
  score(context, canaries, moments, note, false);
}

export function scoreSession(context: HookContext, note: SessionNote, hasEnded: boolean): void {
  const canaries = offeredTo(context.project, note.id);
  if (canaries.length > 0) score(context, canaries, momentsOf(context, note), note, hasEnded);
}

function score(
  { project, now }: HookContext,
  canaries: readonly Canary[],
  moments: readonly Moment[],
  note: SessionNote,
  hasEnded: boolean,
): void {
  for (const canary of canaries) {
    recordInvocations(project, canary, invocationsIn(canary, moments, toPortable(note.root), hasEnded));
    settle(project, canary, now);
  }
}

/** Subagents' calls are merged in by time, since they belong to the turn in which they ran. */
function momentsOf({ host, project }: HookContext, { id, transcript }: SessionNote): Moment[] {
  if (!transcript || !statOf(transcript)?.isFile()) return [];
  const moments = new Map<string, Moment>();
  for (const { path, agent } of host.groupSessions(host.transcriptPaths(transcript)).flatMap(({ files }) => files)) {
    host.readTranscript(path, id, agent, {
      wantsText: () => false,
      damaged: () => {},
      interrupted: (at) => moments.set(`interruption ${at}`, { type: 'interruption', at }),
      activity(activity) {
        if (!isUnfinished(activity) && !moments.has(activity.id)) moments.set(activity.id, activity);
      },
    });
  }
  const wasPaused = pausedAt(project);
  return [...moments.values()].filter(({ at }) => !wasPaused(at)).sort((a, b) => compareText(a.at, b.at));
}
