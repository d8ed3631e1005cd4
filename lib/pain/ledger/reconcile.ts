// Merges detected episodes into the ledger. Seeing the same evidence again adds nothing.
import { type Episode, sharedCallKey } from '../episode.ts';
import type { PainLevel } from '../kinds/definition.ts';
import { PAIN_KINDS } from '../kinds/table.ts';
import type { LedgerTransaction } from './ledger.ts';
import { type CountedEpisode, episodeDigest, type PainTally } from './tally.ts';

function episodesCountedIn(tally: PainTally, session: string): [string, CountedEpisode][] {
  return Object.entries(tally.tables.sessions.get(session)?.marks ?? {});
}

/** Finds the recorded episode with this one's id or one of its calls, as a hook may not see the first calls. */
function recordedAs(
  marks: readonly [string, CountedEpisode][],
  episode: Episode,
): [string, CountedEpisode] | undefined {
  const slot = sharedCallKey(episode);
  return (
    marks.find(([id]) => id === episode.id) ??
    marks.find(([, mark]) => mark.slot === slot && mark.calls.some((call) => episode.calls.includes(call)))
  );
}

/** Records an episode that a hook saw, merged with any earlier record of it. Its calls and level never shrink. */
export function recordLive({ tally, add }: LedgerTransaction, seen: Episode): Episode {
  const [id, mark] = recordedAs(episodesCountedIn(tally, seen.session), seen) ?? [];
  if (id === undefined || !mark) {
    add({ type: 'episode', ...seen });
    return seen;
  }
  const calls = [...new Set([...mark.calls, ...seen.calls])];
  const outOfWindow = mark.calls.filter((call) => !seen.calls.includes(call)).length;
  const episode: Episode = {
    ...seen,
    id,
    calls,
    at: mark.at,
    commit: mark.commit,
    level: Math.max(mark.level, seen.level) as PainLevel,
    wasted: seen.wasted + (mark.wasted * outOfWindow) / mark.calls.length,
    retries: seen.retries + outOfWindow,
  };
  const isNews = calls.length > mark.calls.length || (seen.fix && episodeDigest(episode) !== mark.digest);
  if (isNews) add({ type: 'episode', ...episode });
  return episode;
}

/**
 * Records the episodes in a session's transcript, and returns the new ones. A transcript has the order and the batches
 * that hooks lack, so it overrules a hook's episode if it holds all of that episode's calls.
 */
export function recordReplayed(
  { tally, add }: LedgerTransaction,
  session: string,
  episodes: readonly Episode[],
  eventIds: ReadonlySet<string>,
  now: Date,
): Episode[] {
  let unmatched = episodesCountedIn(tally, session);
  const isCovered = (mark: CountedEpisode): boolean => mark.calls.every((call) => eventIds.has(call));
  const fresh: Episode[] = [];
  for (const replayed of episodes) {
    const [id = replayed.id, mark] = recordedAs(unmatched, replayed) ?? [];
    if (mark) unmatched = unmatched.filter(([other]) => other !== id);
    else fresh.push(replayed);
    if (!mark || (isCovered(mark) && mark.digest !== episodeDigest(replayed)))
      add({ type: 'episode', ...replayed, id, commit: mark?.commit });
  }
  // An episode that a hook recorded is withdrawn if the transcript holds its calls and does not show it.
  for (const [episode, mark] of unmatched) {
    if (isCovered(mark) && !PAIN_KINDS[mark.kind].isOnlySeenLive)
      add({ type: 'withdrawal', episode, session, at: now.toISOString() });
  }
  return fresh;
}
