// Merges detected episodes into the ledger. Seeing the same evidence again adds nothing.
import { type Episode, sharedCallKey } from '../episode.ts';
import type { PainLevel } from '../kinds/definition.ts';
import { PAIN_KINDS } from '../kinds/table.ts';
import { joinAlike } from './join-alike.ts';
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
export function recordLive({ tally, add }: LedgerTransaction, detected: Episode): Episode {
  const seen = joinAlike(tally, detected);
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
  // Hooks run side by side, so one that has not seen the ending yet must not undo it.
  const losesEnding = (mark.fix !== undefined || mark.isBypassed) && !seen.fix && !seen.bypass;
  const isNews = calls.length > mark.calls.length || (!losesEnding && episodeDigest(episode) !== mark.digest);
  if (isNews) add({ type: 'episode', ...episode });
  return episode;
}

/** Takes back an episode that a later call has shown to be none, unless it has calls that the hook no longer sees. */
export function withdrawLive({ tally, add }: LedgerTransaction, gone: Episode, now: Date): void {
  const [episode, mark] = recordedAs(episodesCountedIn(tally, gone.session), gone) ?? [];
  if (episode !== undefined && mark?.calls.every((call) => gone.calls.includes(call)))
    add({ type: 'withdrawal', episode, session: gone.session, at: now.toISOString() });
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
  for (const detected of episodes) {
    const replayed = joinAlike(tally, detected);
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
