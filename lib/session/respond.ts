// Answers a tool call or a prompt: record it, then ask each adviser.

import { type Activity, MAIN_AGENT } from '../hosts/activity.ts';
import type { HookReply } from '../hosts/host.ts';
import { observe } from '../observe/observe.ts';
import { isGitQuick } from '../remedies/map/work-budget.ts';
import { toPortable } from '../util/portable-path.ts';
import { type Adviser, signedMessage } from './advisers/adviser.ts';
import { adviseKnownFixes } from './advisers/known-fixes.ts';
import { adviseOnMap, updateTagsAfter } from './advisers/map/map-advice.ts';
import { pointToMap } from './advisers/map/pointer.ts';
import { noteStaleRead } from './advisers/map/stale-reads.ts';
import { noticePain } from './advisers/notices.ts';
import { announceOutages } from './advisers/outages.ts';
import type { HookContext } from './hook-context.ts';
import { recordActivity } from './record.ts';

const FOR_USER: readonly Adviser[] = [(context) => [announceOutages(context)]];
/** The advisers that speak to the model, in the order in which it reads them. */
const FOR_MODEL: readonly Adviser[] = [adviseOnMap, adviseKnownFixes, pointToMap, noticePain];

export async function respond(context: HookContext, activity: Activity): Promise<HookReply> {
  const recorded = await recordActivity(context, activity);
  if (!recorded) return {};
  const ask = async (advisers: readonly Adviser[]): Promise<string | undefined> => {
    const sentences: (string | undefined)[] = [];
    for (const adviser of advisers) sentences.push(...(await adviser(context, recorded)));
    return signedMessage(sentences);
  };
  const { config, input } = context;
  // An async hook's words go to the main agent, so they reach neither the user nor the subagent that made the call.
  const reachesCaller = !input.isAsync || activity.agent === MAIN_AGENT;
  const mayAdviseModel = config.notices.enabled && recorded.event.type === 'call' && reachesCaller;
  return {
    toUser: input.isAsync ? undefined : await ask(FOR_USER),
    toModel: mayAdviseModel ? await ask(FOR_MODEL) : undefined,
  };
}

/**
 * Updates the map's tags and warns of them, after a git command or a read of the map. The host waits for this hook,
 * since the call's async hook could lose the race with the next git command, and cannot speak to a subagent.
 */
export async function respondForMap(context: HookContext, activity: Activity): Promise<HookReply> {
  const { checkout } = context.project;
  const event = observe(activity, toPortable(checkout.root));
  const staleWarning = await noteStaleRead(context, activity, event, { writes: 'nothing' });
  // In a huge repository the tags are left to the async hook of the same call.
  const blockedGit = isGitQuick(checkout) ? await updateTagsAfter(context, activity, event) : undefined;
  if (!context.config.notices.enabled) return {};
  return { toModel: signedMessage(adviseOnMap(context, { event, mapWarnings: [blockedGit, staleWarning] })) };
}
