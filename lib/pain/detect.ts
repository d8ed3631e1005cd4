import type { CallEvent, Event } from '../observe/event.ts';
import { shortHash } from '../util/hash.ts';
import { correctionEpisode, type Episode, painId, slotOf, topicId } from './episode.ts';
import { badCommands } from './kinds/bad-command.ts';
import { deadPaths } from './kinds/dead-path.ts';
import { deadRoutes } from './kinds/dead-route.ts';
import { failedChecks } from './kinds/failed-check.ts';
import { missedTerms } from './kinds/missed-terms.ts';
import { repeatSearches } from './kinds/repeat-search.ts';
import { staleReads } from './kinds/stale-read.ts';
import { stuckCommands } from './kinds/stuck.ts';
import { toolFaults } from './kinds/tool-fault.ts';
import type { Route } from './window.ts';
import { type Detection, type Moment, type Thresholds, Timeline, turnsOf } from './window.ts';

/** In order of precedence: each sees only the calls that those before it left. */
const DETECTORS = [
  deadRoutes,
  toolFaults,
  badCommands,
  deadPaths,
  missedTerms,
  repeatSearches,
  stuckCommands,
  failedChecks,
  staleReads,
];
const MAX_EVIDENCE = 5;

/** The episodes in one agent's events. Pure: the same events always give the same episodes. */
export function detect(events: readonly Event[], thresholds: Thresholds, routes: readonly Route[] = []): Episode[] {
  const timeline = new Timeline(events, thresholds, routes);
  const detections = DETECTORS.flatMap((detector) => {
    const found = detector(timeline);
    for (const moment of found.flatMap(({ moments }) => moments)) timeline.taken.add(moment);
    return found;
  });
  const corrections = events.flatMap((event) =>
    event.type === 'prompt' && event.correction ? correctionEpisode(event, event.correction) : [],
  );
  return [...detections.map((detection) => toEpisode(detection, thresholds)), ...corrections];
}

/** A quick test that spares a hook the detectors after the great majority of calls. */
export function couldInvolve(event: Event, recent: readonly Event[], { window }: Thresholds): boolean {
  if (event.type !== 'call') return event.type === 'prompt' && event.correction !== undefined;
  const wentWrong = ({ deadPath, refusal, searches }: CallEvent): boolean =>
    !!(deadPath ?? refusal ?? searches?.some(({ outcome }) => outcome !== 'hit' && outcome !== 'unknown'));
  if (wentWrong(event) || event.findings || event.failure || event.staleSections) return true;
  const isRepeated = ({ searches }: CallEvent): boolean =>
    !!searches?.some(({ signature }) => event.searches?.some((search) => search.signature === signature));
  return recent
    .slice(-2 * window)
    .some((other) => other.type === 'call' && other.id !== event.id && (wentWrong(other) || isRepeated(other)));
}

function toEpisode(detection: Detection, { retriesBeforeL2 }: Thresholds): Episode {
  const { kind, key, subject, family, level, moments, wasted = moments.length, fix } = detection;
  const { id, session, agent, at } = (moments[0] as Moment).call;
  const pain = painId(kind, key);
  const retries = turnsOf(moments).length - 1;
  return {
    // Named after its first call, so that it keeps its id when later evidence changes its kind.
    id: shortHash(id + slotOf(detection), 13),
    pain,
    topic: family === undefined ? pain : topicId(kind, family),
    kind,
    key,
    subject,
    session,
    agent,
    at,
    level: level === 1 && retries > retriesBeforeL2 ? 2 : level,
    calls: moments.map(({ call }) => call.id),
    wasted,
    retries,
    evidence: moments.slice(-MAX_EVIDENCE).map(({ call }) => call.summary ?? call.tool),
    fix,
  };
}
