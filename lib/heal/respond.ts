// The graded response to one live event: record it, detect, and answer at the lowest level that fits.
import { headCommit } from '../base/git-layout.ts';
import { toPortable } from '../base/portable-path.ts';
import { capture } from '../base/redact.ts';
import { type Activity, MAIN_AGENT } from '../host/activity.ts';
import { recentBatches } from '../host/transcript.ts';
import { agentTranscript } from '../host/transcript-files.ts';
import type { Event } from '../observe/event.ts';
import { observe } from '../observe/observe.ts';
import { isMap, mentionsMap } from '../observe/stale-sections.ts';
import { detect } from '../pain/detect.ts';
import type { Episode } from '../pain/episode.ts';
import { recordLive } from '../pain/reconcile.ts';
import { appendHistory, historyLines } from '../pain/search-history.ts';
import type { HookContext } from './hook-context.ts';
import { isCheapToCheck, type MapCheck } from './map/staleness.ts';
import { MAX_NOTICES_AT_ONCE, noticeFor } from './notices.ts';
import { TicketDesk } from './tickets/ticket-desk.ts';

/** Returns what to tell the model, which is almost always nothing. */
export async function respond(context: HookContext, activity: Activity): Promise<string | undefined> {
  const { project, config, claims, log, now } = context;
  if (!claims.take(activity.id, activity.session, now)) return undefined;
  context.noteSession();
  const event = observe(activity, toPortable(project.checkout.root));
  if (activity.type === 'call' && activity.result.status === 'unknown') {
    context.fault('unknown-shape', `the response of ${activity.tool} has a shape that this version cannot read`);
  }
  const readsMap = showsMap(activity);
  if (readsMap) addUntaggedStaleSections(event, activity, await context.checkMap());

  if (log.append(event)) context.fault('torn-line', 'an event log ended in half a line');
  const events = log.recentEvents(event.agent);
  const lines = historyLines(events, event, config.detect.window);
  if (appendHistory(project, lines, config.history.rotateKb))
    context.fault('torn-line', 'the search history ended in half a line');

  const mayHaveChangedFiles = event.type === 'prompt' || (event.type === 'call' && event.effect !== undefined);
  if (!readsMap && (mayHaveChangedFiles || isCheapToCheck(project))) await context.checkMap();

  if (episodesInvolving(event, events, context).length === 0) return undefined;
  const noticeable = await record(event, context);
  // An async hook's words go to the main agent, which did not make a subagent's call.
  const reachesItsAgent = event.agent === MAIN_AGENT || context.input.event === 'PostToolUseFailure';
  if (!reachesItsAgent || !config.notices.enabled) return undefined;
  const told: Episode[] = [];
  for (const episode of noticeable) {
    if (
      told.length < MAX_NOTICES_AT_ONCE &&
      claims.take(`notice ${episode.session} ${episode.pain}`, episode.session, now)
    )
      told.push(episode);
  }
  return noticeFor(told);
}

function showsMap(activity: Activity): boolean {
  if (activity.type !== 'call') return false;
  const { action } = activity;
  return action.type === 'shell' ? mentionsMap(action.command) : action.type === 'read' && isMap(action.path);
}

/** A section can be stale without a tag: tags may be kept out of the file, or the change came just before the read. */
function addUntaggedStaleSections(event: Event, activity: Activity, check: MapCheck | undefined): void {
  if (event.type !== 'call' || activity.type !== 'call' || !event.opened?.some(isMap)) return;
  const shown = new Set(activity.result.text.split('\n').map((line) => line.replace(/^[\s#]+|[\s#]+$/g, '')));
  const untagged = check?.sections.filter(({ state, title }) => state === 'stale' && shown.has(title)) ?? [];
  if (untagged.length === 0) return;
  event.staleSections = [
    ...new Set([...(event.staleSections ?? []), ...untagged.map(({ title }) => capture(title, 120))]),
  ];
  event.summary ??= `${event.tool} ${check?.file}`;
}

function episodesInvolving(event: Event, events: readonly Event[], { config }: HookContext): Episode[] {
  return detect(events, config.detect).filter(({ calls, fix }) => calls.includes(event.id) || fix?.call === event.id);
}

/** Returns the episodes that deserve a notice. */
function record(event: Event, context: HookContext): Promise<Episode[]> {
  const { project, config, input, log, now } = context;
  const batches =
    event.type === 'call' && input.transcript
      ? recentBatches(agentTranscript(input.transcript, event.agent))
      : undefined;
  const commit = headCommit(project.checkout);
  return context.ledger.transact(context.waitMs, (transaction) => {
    // Detected again under the lock: other hooks may have added events, and batches may undo an episode.
    const events = log.recentEvents(event.agent).map((recent) => ({ ...recent, batch: batches?.get(recent.id) }));
    const episodes = episodesInvolving(event, events, context).map((episode) =>
      recordLive(transaction, { ...episode, commit }),
    );
    new TicketDesk(project, transaction, now).followUp(event.session, config.tickets.corrections ? episodes : []);
    const isOpen = ({ pain }: Episode): boolean => transaction.tally.tables.pains.get(pain)?.status !== 'dismissed';
    return episodes.filter(
      (episode) => (episode.level === 2 || episode.level === 4) && episode.calls.includes(event.id) && isOpen(episode),
    );
  });
}
