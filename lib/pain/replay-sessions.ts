import type { SessionFiles } from '../hosts/host.ts';
import { checkoutRoots } from '../observe/checkout-roots.ts';
import { type ReplayedEvents, type ReplayOptions, replaySession } from '../observe/replay.ts';
import { detect } from './detect.ts';
import type { Episode } from './episode.ts';
import type { DetectThresholds, RuleRoute } from './timeline.ts';

export interface ReplayedSession extends ReplayedEvents {
  session: SessionFiles;
  episodes: Episode[];
}

/** Replays one project's sessions and detects their episodes. Yields one at a time, so that memory stays flat. */
export function* replaySessions(
  sessions: readonly SessionFiles[],
  thresholds: DetectThresholds,
  options: ReplayOptions & { routes?: readonly RuleRoute[] },
): Generator<ReplayedSession> {
  const roots = checkoutRoots(sessions.map(({ startFolder }) => startFolder));
  for (const session of sessions) {
    const replayed = replaySession(session, session.root ?? (roots.get(session.startFolder) || '/'), options);
    const episodes = replayed.agents.flatMap((events) => detect(events, thresholds, options.routes));
    yield { ...replayed, session, episodes };
  }
}
