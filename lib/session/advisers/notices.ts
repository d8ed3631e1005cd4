// Tells the model of a pain that it is in. A notice gives facts and an offer, never an order.

import { type Episode, problemOf } from '../../pain/episode.ts';
import { quoted } from '../../util/quoted.ts';
import type { Adviser } from './adviser.ts';

/** More notices than this at once are noise. A pain that is left out is told when it next occurs. */
const MAX_NOTICES_AT_ONCE = 3;

/** Tells the model of an L2 or L4 episode, once a session for each pain and level. */
export const noticePain: Adviser = ({ host, claims, now }, { episodes }) => {
  const told: Episode[] = [];
  for (const episode of episodes) {
    const { session, pain, level } = episode;
    const deservesNotice = (level === 2 || level === 4) && told.length < MAX_NOTICES_AT_ONCE;
    if (deservesNotice && claims.take(`notice ${session} ${pain} ${level}`, session, now)) told.push(episode);
  }
  return told.length > 0 ? [noticeFor(told, host.words.hasOurCommands)] : [];
};

function noticeFor(episodes: readonly Episode[], hasOurCommands: boolean): string {
  const facts = episodes.map((episode) => {
    const calls = episode.calls.length > 1 ? `${episode.calls.length} calls, the last` : 'the call';
    // A notice from an async hook arrives one request late, so it quotes the call that it is about.
    return `${problemOf(episode)} (pain ${episode.pain}; ${calls} ${quoted(episode.evidence.at(-1) ?? '', 80)}).`;
  });
  const isOutage = episodes.some(({ level }) => level === 4);
  if (!hasOurCommands) return [...facts, ...(isOutage ? ['The channel seems to be down.'] : [])].join(' ');
  const offer = isOutage
    ? 'The channel seems to be down. `spiral-atlas diagnose` lists the options; a repair needs the user to approve one.'
    : 'The spiral-bootstrap skill can heal this: now if it blocks the task, otherwise once the task is done.';
  return `${facts.join(' ')} ${offer}`;
}
