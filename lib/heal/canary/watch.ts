// Picks out the few live calls that bear on a canary, so that no other hook loads the scoring.
import type { Activity } from '../../host/activity.ts';
import type { Event } from '../../observe/event.ts';
import type { HookContext } from '../hook-context.ts';
import { offeredTo } from './arms.ts';
import { invocationsOf } from './scorecard.ts';
import type { Canary } from './store.ts';

/** Cheap enough for every call. Both ways of loading spell out the command's or the folder's name. */
export function mayLoadCanary(activity: Activity): boolean {
  if (activity.type !== 'call') return false;
  const { action } = activity;
  return (action.type === 'shell' ? action.command : action.type === 'read' ? action.path : '').includes('canar');
}

/** A load, or what may be an error, is scored at once. Anything else waits for the catch-up. */
export async function watchCanaries(context: HookContext, activity: Activity, event: Event): Promise<void> {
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
  if (!note) return;
  const { scoreSoFar } = await import('./score.ts');
  scoreSoFar(context, canaries, note, activity);
}
