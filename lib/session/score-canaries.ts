// Scores the canaries that a session used. It reads the transcript, which alone has the turns and interruptions.

import { type Activity, isUnfinished } from '../hosts/activity.ts';
import type { Host } from '../hosts/host.ts';
import type { SessionNote } from '../pain/session-log.ts';
import { pausedAt } from '../project/pauses.ts';
import { offeredTo } from '../remedies/canaries/arms.ts';
import { invocationsIn, type TimelineEntry } from '../remedies/canaries/find-invocations.ts';
import { recordInvocations } from '../remedies/canaries/scorecard.ts';
import type { Canary } from '../remedies/canaries/store.ts';
import { applyCanaryVerdict } from '../remedies/canaries/verdict.ts';
import { statOf } from '../storage/files.ts';
import { toPortable } from '../util/portable-path.ts';
import { compareText } from '../util/text.ts';
import type { HookContext } from './hook-context.ts';

/** Scores every canary that a session of this host was offered. */
export function scoreSession(context: HookContext, host: Host, note: SessionNote, hasEnded: boolean): void {
  scoreCanaries(context, offeredTo(context.project, note.id), note, { host, hasEnded });
}

/** Records the canaries' invocations in a session. `latest` has just happened, so the transcript may lack it. */
export function scoreCanaries(
  context: HookContext,
  canaries: readonly Canary[],
  note: SessionNote,
  { host = context.host, hasEnded = false, latest }: { host?: Host; hasEnded?: boolean; latest?: Activity },
): void {
  if (canaries.length === 0) return;
  const timeline = timelineOf(context, host, note);
  if (latest && !timeline.some((entry) => 'id' in entry && entry.id === latest.id)) timeline.push(latest);
  // A denied command fires no hook, so one that arrives cancelled was stopped by the user.
  if (latest?.type === 'call' && latest.action.type === 'shell' && latest.result.status === 'cancelled')
    timeline.push({ type: 'interruption', at: latest.at });
  for (const canary of canaries) {
    recordInvocations(context.project, canary, invocationsIn(canary, timeline, toPortable(note.root), hasEnded));
    applyCanaryVerdict(context.project, canary, context.now);
  }
}

/** Reads a session's activity and interruptions in time order, so that subagents' calls fall in their turn. */
function timelineOf({ project }: HookContext, host: Host, { id, transcript }: SessionNote): TimelineEntry[] {
  if (!transcript || !statOf(transcript)?.isFile()) return [];
  const entries = new Map<string, TimelineEntry>();
  for (const { path, agent } of host.groupSessions(host.transcriptPaths(transcript)).flatMap(({ files }) => files)) {
    host.readTranscript(path, id, agent, {
      wantsText: () => false,
      damaged: () => {},
      interrupted: (at) => entries.set(`interruption ${at}`, { type: 'interruption', at }),
      activity(activity) {
        if (!isUnfinished(activity) && !entries.has(activity.id)) entries.set(activity.id, activity);
      },
    });
  }
  const wasPaused = pausedAt(project);
  return [...entries.values()].filter(({ at }) => !wasPaused(at)).sort((a, b) => compareText(a.at, b.at));
}
