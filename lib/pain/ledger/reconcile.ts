// Detected episodes to ledger records. Seeing the same evidence again adds nothing.
import { type Episode, sharedCallKey } from '../episode.ts';
import type { PainLevel } from '../kinds/definition.ts';
import { PAIN_KINDS } from '../kinds/table.ts';
import type { Transaction } from './ledger.ts';
import { digestOf, type Mark, type Tally } from './tally.ts';

function marksOf(tally: Tally, session: string): [string, Mark][] {
  return Object.entries(tally.tables.sessions.get(session)?.marks ?? {});
}

/** The recorded episode that shares a call with this one. A live window may have lost an episode's first calls. */
function recordedAs(marks: readonly [string, Mark][], episode: Episode): [string, Mark] | undefined {
  const slot = sharedCallKey(episode);
  return (
    marks.find(([id]) => id === episode.id) ??
    marks.find(([, mark]) => mark.slot === slot && mark.calls.some((call) => episode.calls.includes(call)))
  );
}

/** Records an episode that a hook saw. It can only add to what is known. */
export function recordLive({ tally, add }: Transaction, seen: Episode): Episode {
  const [id, mark] = recordedAs(marksOf(tally, seen.session), seen) ?? [];
  if (id === undefined || !mark) {
    add({ type: 'episode', ...seen });
    return seen;
  }
  const calls = [...new Set([...mark.calls, ...seen.calls])];
  const forgotten = mark.calls.filter((call) => !seen.calls.includes(call)).length;
  const episode: Episode = {
    ...seen,
    id,
    calls,
    at: mark.at,
    commit: mark.commit,
    level: Math.max(mark.level, seen.level) as PainLevel,
    wasted: seen.wasted + (mark.wasted * forgotten) / mark.calls.length,
    retries: seen.retries + forgotten,
  };
  const isNews = calls.length > mark.calls.length || (seen.fix && digestOf(episode) !== mark.digest);
  if (isNews) add({ type: 'episode', ...episode });
  return episode;
}

/**
 * Records what a session's transcript shows. It has the order and the batches that hooks lack, so it overrules them,
 * but only about calls that it holds. Returns the episodes that are new.
 */
export function recordReplayed(
  { tally, add }: Transaction,
  session: string,
  episodes: readonly Episode[],
  eventIds: ReadonlySet<string>,
  now: Date,
): Episode[] {
  let unmatched = marksOf(tally, session);
  const isCovered = (mark: Mark): boolean => mark.calls.every((call) => eventIds.has(call));
  const fresh: Episode[] = [];
  for (const replayed of episodes) {
    const [id = replayed.id, mark] = recordedAs(unmatched, replayed) ?? [];
    if (mark) unmatched = unmatched.filter(([other]) => other !== id);
    else fresh.push(replayed);
    if (!mark || (isCovered(mark) && mark.digest !== digestOf(replayed)))
      add({ type: 'episode', ...replayed, id, commit: mark?.commit });
  }
  // An episode that a hook recorded is withdrawn if the transcript holds its calls and does not show it.
  for (const [episode, mark] of unmatched) {
    if (isCovered(mark) && !PAIN_KINDS[mark.kind].isOnlySeenLive)
      add({ type: 'withdrawal', episode, session, at: now.toISOString() });
  }
  return fresh;
}
