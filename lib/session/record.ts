// Records one live event in the session's log, the search history, the map's tags, the ledger and the canaries' scores.

import { type Activity, laterPromptId } from '../hosts/activity.ts';
import { type AgentEvent, sayingsOf } from '../observe/event.ts';
import { observe } from '../observe/observe.ts';
import { storedEvent } from '../observe/stored-event.ts';
import { detect } from '../pain/detect.ts';
import type { Episode } from '../pain/episode.ts';
import { shareWithMachine } from '../pain/ledger/machine-log.ts';
import { recordLive, withdrawLive } from '../pain/ledger/reconcile.ts';
import { episodeDigest } from '../pain/ledger/tally.ts';
import { appendSearchHistory, historyLines } from '../pain/search-history.ts';
import { headCommit } from '../project/checkout.ts';
import { bestEffort } from '../project/diagnostics/faults.ts';
import { recordUnreadCall } from '../project/diagnostics/unread-calls.ts';
import type { LessonStatus } from '../remedies/lessons/lesson-status.ts';
import { TicketFiler } from '../remedies/tickets/ticket-filer.ts';
import { toPortable } from '../util/portable-path.ts';
import { reportBypasses } from './advisers/bypasses.ts';
import { watchCanaries } from './advisers/canary-watch.ts';
import { updateTagsAfter } from './advisers/map/map-advice.ts';
import { noteStaleRead } from './advisers/map/stale-reads.ts';
import { recordOutages } from './advisers/outages.ts';
import type { HookContext } from './hook-context.ts';
import { knownFixes } from './send-brief.ts';

/** What recording an event found out. The advisers decide what to say of it. */
export interface RecordedActivity {
  event: AgentEvent;
  /** The agent's recent events, this one among them. */
  recent: readonly AgentEvent[];
  /** The episodes that this event is part of, except those of a dismissed pain. */
  episodes: readonly Episode[];
  /** The lessons that say how to fix those episodes. */
  fixes: readonly LessonStatus[];
  /** Sentences on a stale section that was read, or a tag that made git refuse. */
  mapWarnings: readonly (string | undefined)[];
}

/** Records the activity's event and detects its episodes. Undefined if another hook has recorded the event already. */
export async function recordActivity(context: HookContext, activity: Activity): Promise<RecordedActivity | undefined> {
  context.noteSession();
  const event = claimEvent(context, activity);
  if (!event) return undefined;
  if (activity.type === 'call' && activity.result.status === 'unknown')
    context.fault('unknown-shape', `the response of ${activity.tool} has a shape that this version cannot read`);
  const unread = event.type === 'call' && event.unread;
  if (unread) bestEffort(context, () => recordUnreadCall(context.project, event.tool, unread, context.now));

  const staleWarning = await noteStaleRead(context, activity, event);
  const recent = logEvent(context, event);
  const blockedGit = await updateTagsAfter(context, activity, event);
  const change = await episodesChangedBy(context, event, recent);
  const isNews = change.seen.length + change.gone.length > 0;
  const { episodes, fixes } = isNews ? await recordEpisodes(context, event, change) : { episodes: [], fixes: [] };
  recordOutages(context, episodes);
  watchCanaries(context, activity, event);
  return { event, recent, episodes, fixes, mapWarnings: [blockedGit, staleWarning] };
}

/** The activity's event, unless another hook has it. */
function claimEvent({ project, config, claims, log, now }: HookContext, activity: Activity): AgentEvent | undefined {
  const event = observe(activity, toPortable(project.checkout.root));
  if (event.type === 'prompt' && !config.habits.requests) event.instructions = undefined;
  if (claims.take(event.id, event.session, now)) return event;
  if (activity.type !== 'prompt' || sayingsOf(event).length === 0) return undefined;
  // A queued prompt comes with the id of the running turn. Its words tell it from a second delivery of that turn's own.
  const first = log.latestEvents().find(({ id }) => id === event.id);
  if (!first || sayingsOf(first).join() === sayingsOf(event).join()) return undefined;
  const id = laterPromptId(event.id, activity.text);
  return claims.take(id, event.session, now) ? { ...event, id } : undefined;
}

/** How many of the agent's earlier events a hook reads. */
function lookBackOf({ config }: HookContext): number {
  return 2 * config.detect.window;
}

/** Appends the event to the session's log and the search history. Returns the agent's recent events. */
function logEvent(context: HookContext, event: AgentEvent): AgentEvent[] {
  const { project, config, log } = context;
  const lookBack = lookBackOf(context);
  const stored = storedEvent(event, log.eventsAround(event, lookBack).slice(-lookBack));
  if (log.append(stored)) context.fault('torn-line', 'an event log ended in half a line');
  const recent = log.eventsAround(event, lookBack);
  if (appendSearchHistory(project, historyLines(recent, event, config.detect.window), config.history.rotateKb))
    context.fault('torn-line', 'the search history ended in half a line');
  return recent;
}

interface EpisodeChange {
  /** The episodes that hold the event, or whose ending it has shown. */
  seen: Episode[];
  /** The episodes that the event has shown to be none, as when a failing test passes after an edit. */
  gone: Episode[];
}

async function episodesChangedBy(
  context: HookContext,
  event: AgentEvent,
  recent: readonly AgentEvent[],
): Promise<EpisodeChange> {
  const { host, config, input, now } = context;
  const isWhole = recent.length <= lookBackOf(context);
  const episodesIn = (events: readonly AgentEvent[]): Episode[] =>
    detect(events, config.detect, context.rules().routes, isWhole);
  const changeIn = (events: readonly AgentEvent[]): EpisodeChange => {
    const after = episodesIn(events);
    const earlier = events.filter(({ id }) => id !== event.id);
    const before = earlier.some((other) => other.type === 'call' && other.suspects) ? episodesIn(earlier) : undefined;
    const hasChanged = (episode: Episode): boolean =>
      before?.every((old) => episodeDigest(old) !== episodeDigest(episode)) === true;
    return {
      seen: after.filter((one) => one.calls.includes(event.id) || one.fix?.call === event.id || hasChanged(one)),
      gone: before?.filter((old) => !after.some(({ calls }) => calls.includes(old.calls[0] ?? ''))) ?? [],
    };
  };
  const change = changeIn(recent);
  if (!input.transcript || change.seen.every(({ calls }) => calls.length === 1)) return change;
  // What looks like retrying may have been one parallel batch, which only the transcript can tell.
  const calls = recent.filter(({ type }) => type === 'call');
  const batches = await host.recentBatches(input.transcript, event.agent, calls, now);
  return changeIn(recent.map((each) => ({ ...each, batch: batches.get(each.id) })));
}

/** Adds the episodes to the ledger, and files a ticket if one is due. */
function recordEpisodes(
  context: HookContext,
  event: AgentEvent,
  { seen, gone }: EpisodeChange,
): Promise<Pick<RecordedActivity, 'episodes' | 'fixes'>> {
  const { project, config, now } = context;
  const commit = headCommit(project.checkout);
  return context.ledger.transact(context.waitMs, (transaction) => {
    const { tally } = transaction;
    for (const episode of gone) withdrawLive(transaction, episode, now);
    const all = seen.map((episode) => recordLive(transaction, { ...episode, commit }));
    bestEffort(context, () => shareWithMachine(project, event.session, all, 'some'));
    reportBypasses(context, tally, all);
    new TicketFiler(project, transaction, now).fileDueTickets(event.session, config.tickets.corrections ? all : []);
    const episodes = all.filter(
      ({ calls, pain }) => calls.includes(event.id) && tally.tables.pains.get(pain)?.status !== 'dismissed',
    );
    return { episodes, fixes: knownFixes(context, tally, episodes) };
  });
}
