// What the map needs after a call: its tags kept in step, and a word to the agent if one of them was missing or in the way.
import type { Activity } from '../../../hosts/activity.ts';
import type { Event } from '../../../observe/event.ts';
import type { Changed } from '../../../remedies/map/last-look.ts';
import type { HookContext } from '../../hook-context.ts';
import { unblockGit } from './blocked-git.ts';

/** Which sources are worth a look after this event. The map and git's own state are always looked at. */
function changedBy(event: Event): Changed {
  if (event.type !== 'call') return event.type === 'prompt' ? 'anything' : 'nothing';
  // The user is waiting on a failed call, and little can have run before a wrong name or path.
  if (!event.effect || (event.status === 'failed' && (event.refusal ?? event.deadPath))) return 'nothing';
  return event.ran ? 'anything' : (event.opened ?? 'anything');
}

/** Updates the tags. Gives the explanation for the agent if one of ours made git refuse this call. */
export async function updateTagsAfter(
  context: HookContext,
  activity: Activity,
  event: Event,
): Promise<string | undefined> {
  await context.updateMap(changedBy(event));
  return unblockGit(context, activity, event);
}

/** Gives the warnings about the map. Two hooks can see the same call, so only the first to have a warning gives it. */
export function adviseOnMap(
  { claims, input, now }: HookContext,
  { event, mapWarnings }: { event: Event; mapWarnings: readonly (string | undefined)[] },
): string[] {
  const warnings = mapWarnings.filter((sentence) => sentence !== undefined);
  return warnings.length > 0 && claims.take(`map advice ${event.id}`, input.session, now) ? warnings : [];
}
