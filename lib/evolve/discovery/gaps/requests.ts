// Finds the requests and corrections that the user keeps typing.

import type { Episode } from '../../../pain/episode.ts';
import type { Habits } from '../../../remedies/habits/habit-log.ts';
import { wordHashes } from '../../../remedies/habits/word-hashes.ts';
import { shortHash } from '../../../util/hash.ts';
import { quoted } from '../../../util/quoted.ts';
import { type GapLead, groupAlike } from './counting.ts';

/** Groups similar requests. A group with no stored example cannot be described, so it waits until it has one. */
export function requestLeads(habits: readonly Habits[]): GapLead[] {
  const all = habits.flatMap(({ session, requests }) => requests.map((request) => ({ session, ...request })));
  const worded = all.filter(({ example }) => example);
  return groupAlike([...worded, ...all.filter(({ example }) => !example)]).flatMap((sightings): GapLead[] => {
    const [{ words, example }] = sightings;
    if (!example) return [];
    const topic = `The user keeps asking: ${quoted(example)}`;
    return [{ id: shortHash(`request\n${words.join()}`), kind: 'request', topic, sightings }];
  });
}

/** Groups similar corrections. They must come earliest first, since a group's id is that of its first. */
export function correctionLeads(corrections: readonly Episode[]): GapLead[] {
  const said = corrections.map(({ session, pain, subject: { name } }) => ({
    session,
    pain,
    example: name,
    words: wordHashes(name),
  }));
  return groupAlike(said).map((sightings) => ({
    id: shortHash(`correction\n${sightings[0].words.join()}`),
    kind: 'correction',
    topic: `The user keeps correcting the agent: ${quoted(sightings[0].example)}`,
    sightings,
    pains: [...new Set(sightings.map(({ pain }) => pain))],
  }));
}
