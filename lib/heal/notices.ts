// L2: what the model is told. Facts and an offer, never an order.
import { plural } from '../base/text.ts';
import { problemOf, quoted } from '../pain/describe.ts';
import type { Episode } from '../pain/episode.ts';

/** More at once than this is noise. The rest get their turn if they come up again. */
export const MAX_NOTICES_AT_ONCE = 3;

export function noticeFor(episodes: readonly Episode[]): string | undefined {
  if (episodes.length === 0) return undefined;
  const facts = episodes.map((episode) => {
    const calls = plural(episode.calls.length, 'call');
    // An async notice arrives a request late, so it names its call.
    return `${problemOf(episode)} (pain ${episode.pain}; ${calls}, the last ${quoted(episode.evidence.at(-1) ?? '', 80)}).`;
  });
  return `spiral-atlas: ${facts.join(' ')} The spiral-bootstrap skill can heal this: now if it blocks the task, otherwise once the task is done.`;
}
