// Updates the map's tags after a call, and warns the agent of a stale section or of a tag that stopped git.
import type { Activity } from '../../../hosts/activity.ts';
import type { AgentEvent } from '../../../observe/event.ts';
import type { ChangedFiles } from '../../../remedies/map/last-check.ts';
import type { HookContext } from '../../hook-context.ts';
import { unblockGit } from './blocked-git.ts';

/** Which of the map's sources this event may have changed. The map and git's state are checked in any case. */
function changedBy(event: AgentEvent): ChangedFiles {
  if (event.type !== 'call') return event.type === 'prompt' ? 'anything' : 'nothing';
  // A call that failed on a wrong name or path has hardly changed a file, and its hook keeps the user waiting.
  if (!event.effect || (event.status === 'failed' && (event.refusal ?? event.deadPath))) return 'nothing';
  return event.ran ? 'anything' : (event.opened ?? 'anything');
}

/** Updates the tags. Gives the explanation for the agent if one of ours made git refuse this call. */
export async function updateTagsAfter(
  context: HookContext,
  activity: Activity,
  event: AgentEvent,
): Promise<string | undefined> {
  await context.updateMap(changedBy(event));
  return unblockGit(context, activity, event);
}

/** Gives the warnings about the map. Two hooks can see the same call, so only the first to have a warning gives it. */
export function adviseOnMap(
  { claims, input, now }: HookContext,
  { event, mapWarnings }: { event: AgentEvent; mapWarnings: readonly (string | undefined)[] },
): string[] {
  const warnings = mapWarnings.filter((sentence) => sentence !== undefined);
  return warnings.length > 0 && claims.take(`map advice ${event.id}`, input.session, now) ? warnings : [];
}
