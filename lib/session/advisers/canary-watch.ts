// Picks out the few live calls that bear on a canary, since scoring has to read the transcript.

import type { Activity } from '../../hosts/activity.ts';
import type { AgentEvent } from '../../observe/event.ts';
import { offeredTo } from '../../remedies/canaries/arms.ts';
import { mayLoadCanary } from '../../remedies/canaries/find-invocations.ts';
import { invocationsOf } from '../../remedies/canaries/scorecard.ts';
import type { Canary } from '../../remedies/canaries/store.ts';
import type { HookContext } from '../hook-context.ts';
import { scoreCanaries } from '../score-canaries.ts';

/** Scores at once after a call that may load a canary, or an error in a session that uses one. Other calls wait. */
export function watchCanaries(context: HookContext, activity: Activity, event: AgentEvent): void {
  const mayLoad = mayLoadCanary(activity);
  const mayBeError =
    event.type === 'call'
      ? event.status === 'failed' || event.status === 'cancelled' || event.refusal
      : event.type === 'prompt' && event.correction;
  if (!mayLoad && !mayBeError) return;
  const { project } = context;
  const isInUse = (canary: Canary): boolean =>
    invocationsOf(project, canary).some(({ session }) => session === event.session);
  const canaries = offeredTo(project, event.session).filter((canary) => mayLoad || isInUse(canary));
  const note = canaries.length > 0 && context.log.note();
  if (note) scoreCanaries(context, canaries, note, { latest: activity });
}
