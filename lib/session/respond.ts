// The graded response to one live event: record it, detect, and answer at the lowest level that fits.

import { type Activity, MAIN_AGENT } from '../hosts/activity.ts';
import { recentBatches, TRANSCRIPT_LAG_MS } from '../hosts/claude-code/batches.ts';
import type { Reply } from '../hosts/claude-code/hook-reply.ts';
import { agentTranscript } from '../hosts/claude-code/transcript-files.ts';
import type { CallEvent, Event } from '../observe/event.ts';
import { observe } from '../observe/observe.ts';
import { storedEvent } from '../observe/stored-event.ts';
import { couldInvolve, detect } from '../pain/detect.ts';
import type { Episode } from '../pain/episode.ts';
import { recordLive } from '../pain/ledger/reconcile.ts';
import { appendHistory, historyLines } from '../pain/search-history.ts';
import { headCommit } from '../project/checkout.ts';
import type { Standing } from '../remedies/lessons/standing.ts';
import { isGitQuick } from '../remedies/map/budget.ts';
import { TicketDesk } from '../remedies/tickets/ticket-desk.ts';
import { toPortable } from '../util/portable-path.ts';
import { watchCanaries } from './advisers/canary-watch.ts';
import { onceForCall, updateTagsAfter } from './advisers/map/map-advice.ts';
import { pointerFor } from './advisers/map/pointer.ts';
import { noteStaleRead } from './advisers/map/stale-reads.ts';
import { MAX_NOTICES_AT_ONCE, noticeFor, signed } from './advisers/notices.ts';
import { announceOutages, diagnoseOutages } from './advisers/outages.ts';
import { fixText, knownFixes } from './briefing.ts';
import type { HookContext } from './hook-context.ts';

/** The reply is almost always empty. */
export async function respond(context: HookContext, activity: Activity): Promise<Reply> {
  const { project, config, claims, log, now } = context;
  const event = observe(activity, toPortable(project.checkout.root));
  context.noteSession();
  if (!claims.take(activity.id, activity.session, now)) return {};
  if (activity.type === 'call' && activity.result.status === 'unknown') {
    context.fault('unknown-shape', `the response of ${activity.tool} has a shape that this version cannot read`);
  }
  const staleWarning = await noteStaleRead(context, activity, event);

  const lookBack = 2 * config.detect.window;
  // What is kept of a command depends on the calls before it. No other event needs the log read twice.
  const hasCommands = event.type === 'call' && event.ran;
  const stored = hasCommands ? storedEvent(event, log.eventsAround(event, lookBack).slice(-lookBack)) : event;
  if (log.append(stored)) context.fault('torn-line', 'an event log ended in half a line');
  const events = log.eventsAround(event, lookBack);
  const lines = historyLines(events, event, config.detect.window);
  if (appendHistory(project, lines, config.history.rotateKb))
    context.fault('torn-line', 'the search history ended in half a line');

  const blockedGit = await updateTagsAfter(context, activity, event);

  const seen = await episodesInvolving(event, events, context);
  const { episodes, fixes } = seen.length > 0 ? await record(event, seen, context) : { episodes: [], fixes: [] };
  await diagnoseOutages(context, episodes);
  await watchCanaries(context, activity, event);

  const isWaitedFor = context.input.event === 'PostToolUseFailure' || context.input.event === 'UserPromptExpansion';
  const toUser = isWaitedFor ? signed([await announceOutages(context)]) : undefined;
  // An async hook's words go to the main agent, which did not make a subagent's call.
  if (event.type !== 'call' || !config.notices.enabled || !(isWaitedFor || event.agent === MAIN_AGENT))
    return { toUser };
  const advice = await adviceOn(event, events, episodes, fixes, context);
  return { toUser, toModel: signed([...onceForCall(context, event, [blockedGit, staleWarning]), ...advice]) };
}

/**
 * For the hook that the host waits for after a git command or a read of the map. It records nothing. An async hook
 * could lose the race with the next git command, and cannot speak to a subagent.
 */
export async function respondForMap(context: HookContext, activity: Activity): Promise<Reply> {
  const { checkout } = context.project;
  const event = observe(activity, toPortable(checkout.root));
  const staleWarning = await noteStaleRead(context, activity, event, { writes: 'nothing' });
  // In a huge repository the tags are left to the async hook of the same call.
  const blockedGit = isGitQuick(checkout) ? await updateTagsAfter(context, activity, event) : undefined;
  if (!context.config.notices.enabled) return {};
  return { toModel: signed(onceForCall(context, event, [blockedGit, staleWarning])) };
}

/** Each thing is said once. */
async function adviceOn(
  call: CallEvent,
  recent: readonly Event[],
  episodes: readonly Episode[],
  fixes: readonly Standing[],
  context: HookContext,
): Promise<(string | undefined)[]> {
  const told: Episode[] = [];
  for (const episode of episodes) {
    const { session, pain, level } = episode;
    const deservesNotice = (level === 2 || level === 4) && told.length < MAX_NOTICES_AT_ONCE;
    if (deservesNotice && context.claims.take(`notice ${session} ${pain} ${level}`, session, context.now))
      told.push(episode);
  }
  return [
    ...fixes.filter(({ lesson }) => context.isFirstForAgent(`fix ${lesson.id}`)).map(fixText),
    await pointerFor(call, recent, context),
    noticeFor(told),
  ];
}

async function episodesInvolving(event: Event, events: readonly Event[], context: HookContext): Promise<Episode[]> {
  const { config, input, now } = context;
  const involving = (seen: readonly Event[]): Episode[] =>
    detect(seen, config.detect, context.rules().routes).filter(
      ({ calls, fix }) => calls.includes(event.id) || fix?.call === event.id,
    );
  const episodes = couldInvolve(event, events, config.detect) ? involving(events) : [];
  if (!input.transcript || episodes.every(({ calls }) => calls.length === 1)) return episodes;
  // What looks like retrying may have been one parallel batch, which only the transcript can tell.
  const justMade = events
    .filter(({ type, at }) => type === 'call' && now.getTime() - Date.parse(at) < TRANSCRIPT_LAG_MS)
    .map(({ id }) => id);
  const batches = await recentBatches(agentTranscript(input.transcript, event.agent), justMade);
  const hasBatch = new Set(batches.values()).size < batches.size;
  return hasBatch ? involving(events.map((recent) => ({ ...recent, batch: batches.get(recent.id) }))) : episodes;
}

/** Returns the episodes that this event is part of and that were not dismissed, and the fixes known for them. */
function record(event: Event, seen: readonly Episode[], context: HookContext) {
  const { project, config, now } = context;
  const commit = headCommit(project.checkout);
  return context.ledger.transact(context.waitMs, (transaction) => {
    const { tally } = transaction;
    const all = seen.map((episode) => recordLive(transaction, { ...episode, commit }));
    new TicketDesk(project, transaction, now).followUp(event.session, config.tickets.corrections ? all : []);
    const episodes = all.filter(
      ({ calls, pain }) => calls.includes(event.id) && tally.tables.pains.get(pain)?.status !== 'dismissed',
    );
    return { episodes, fixes: knownFixes(context, tally, episodes) };
  });
}
