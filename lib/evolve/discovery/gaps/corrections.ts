// Finds the corrections that the user keeps typing.

import type { Episode } from '../../../pain/episode.ts';
import type { Habits } from '../../../remedies/habits/habit-log.ts';
import { wordHashes } from '../../../remedies/habits/word-hashes.ts';
import { shortHash } from '../../../util/hash.ts';
import { quoted } from '../../../util/quoted.ts';
import { plural } from '../../../util/text.ts';
import { CALLS_PER_CORRECTION, type GapLead, groupAlike } from './counting.ts';
import { walkthroughsOf } from './walkthroughs.ts';

/** Groups similar corrections. They must come earliest first, since a group's id is that of its first. */
export function correctionLeads(corrections: readonly Episode[], habits: readonly Habits[]): GapLead[] {
  const turns = new Map(habits.map(({ session, turns }) => [session, turns]));
  const said = corrections.map(({ session, at, pain, subject: { name } }) => ({
    session,
    at,
    pain,
    example: name,
    words: wordHashes(name),
    turn: turns.get(session)?.findLast((turn) => turn.corrections && turn.at <= at),
  }));
  return groupAlike(said).map((sightings) => ({
    id: shortHash(`correction\n${sightings[0].words.join()}`),
    kind: 'correction',
    topic: `The user keeps correcting the agent: ${quoted(sightings[0].example)}`,
    sightings,
    pains: [...new Set(sightings.map(({ pain }) => pain))],
    // Half, since one line in the instructions may be all that it takes.
    saving: (CALLS_PER_CORRECTION * sightings.length) / 2,
    why: `It was said ${plural(sightings.length, 'time')}. If one line says it all, a rule is cheaper than a skill.`,
    walkthroughs: walkthroughsOf(sightings),
  }));
}
