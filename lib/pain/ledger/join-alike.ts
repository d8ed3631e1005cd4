// Makes alike words one pain. A detector sees one session, so it gives each saying a pain of its own. The join is made
// as the episode is recorded, and is stored with it, so no id changes when a later version compares words differently.
import { type Episode, isSaying } from '../episode.ts';
import type { PainTally } from './tally.ts';

/** Moves a saying's episode to the pain that has such words already. Any other episode is returned as it is. */
export function joinAlike(tally: PainTally, episode: Episode): Episode {
  if (!isSaying(episode)) return episode;
  const recorded = tally.tables.sessions.get(episode.session)?.marks[episode.id];
  if (recorded?.kind === episode.kind) return { ...episode, pain: recorded.pain, topic: recorded.topic };
  const alike = tally.painsAlike(episode.subject.name).filter(({ kind }) => kind === episode.kind);
  const pain = alike.find(({ status }) => status === 'open') ?? alike[0];
  return pain ? { ...episode, pain: pain.id, topic: pain.topic } : episode;
}
