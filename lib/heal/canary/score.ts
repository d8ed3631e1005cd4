// Scores a session that was offered a canary. Only its transcript has the order of turns, and interruptions.
import { statOf } from '../../base/files.ts';
import { pausedAt } from '../../base/pauses.ts';
import { toPortable } from '../../base/portable-path.ts';
import { compareText } from '../../base/text.ts';
import { type Activity, isUnfinished } from '../../host/activity.ts';
import { readTranscript } from '../../host/transcript.ts';
import { groupSessions, withSubagents } from '../../host/transcript-files.ts';
import type { Event } from '../../observe/event.ts';
import type { SessionNote } from '../../pain/session-log.ts';
import type { HookContext } from '../hook-context.ts';
import { wasOffered } from './arms.ts';
import { invocationsOf, recordInvocations } from './scorecard.ts';
import { type Canary, canariesOnOffer } from './store.ts';
import { invocationsIn, type Moment, mayLoadCanary } from './turns.ts';
import { settle } from './verdict.ts';

/** For a live hook: a load, or what may be an error, is scored at once. Anything else waits for the catch-up. */
export function scoreActivity(context: HookContext, activity: Activity, event: Event): void {
  const mayLoad = mayLoadCanary(activity);
  const mayBeError =
    event.type === 'call'
      ? event.status === 'failed' || event.status === 'cancelled' || event.refusal
      : event.type === 'prompt' && event.correction;
  if (!mayLoad && !mayBeError) return;
  const { project } = context;
  const isInUse = (canary: Canary): boolean =>
    invocationsOf(project, canary).some(({ session }) => session === event.session);
  const canaries = offeredTo(context, event.session).filter((canary) => mayLoad || isInUse(canary));
  const note = canaries.length > 0 && context.log.note();
  if (!note) return;
  // The transcript may not hold this activity yet.
  const moments = momentsOf(context, note);
  if (!moments.some((moment) => 'id' in moment && moment.id === activity.id)) moments.push(activity);
  // A denied command fires no hook, so one that arrives cancelled was stopped by the user.
  if (activity.type === 'call' && activity.action.type === 'shell' && activity.result.status === 'cancelled')
    moments.push({ type: 'interruption', at: activity.at });
  score(context, canaries, moments, note, false);
}

export function scoreSession(context: HookContext, note: SessionNote, hasEnded: boolean): void {
  const canaries = offeredTo(context, note.id);
  if (canaries.length > 0) score(context, canaries, momentsOf(context, note), note, hasEnded);
}

function offeredTo({ project }: HookContext, session: string): Canary[] {
  return canariesOnOffer(project).filter(({ name }) => wasOffered(project, name, session));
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
function momentsOf({ project }: HookContext, { id, transcript }: SessionNote): Moment[] {
  if (!transcript || !statOf(transcript)?.isFile()) return [];
  const moments = new Map<string, Moment>();
  for (const { path, agent } of groupSessions(withSubagents(transcript)).flatMap(({ files }) => files)) {
    readTranscript(path, id, agent, {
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
