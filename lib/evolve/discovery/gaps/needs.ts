// Finds what sessions keep looking up. Lookups are grouped by the dependency they name, or else by similar words.

import type { Project } from '../../../project/project.ts';
import type { Habits } from '../../../remedies/habits/habit-log.ts';
import { wordHashes } from '../../../remedies/habits/word-hashes.ts';
import { hasAllKeywords } from '../../../sources/matching.ts';
import { readDependencies } from '../../../sources/needs/dependencies.ts';
import { searchName } from '../../../sources/needs/names.ts';
import { shortHash } from '../../../util/hash.ts';
import { quoted } from '../../../util/quoted.ts';
import { plural } from '../../../util/text.ts';
import { type GapLead, groupAlike, type Sighting } from './counting.ts';
import { walkthroughsOf } from './walkthroughs.ts';

export function needLeads(project: Project, habits: readonly Habits[]): GapLead[] {
  const all = habits.flatMap(({ session, at, lookups, turns }) =>
    lookups.map((example) => ({ session, at, example, turn: turns?.find((turn) => turn.lookups?.includes(example)) })),
  );
  if (all.length === 0) return [];
  const { root } = project.checkout;
  const { dependencies } = readDependencies(root, root, () => true);
  // The longest name first, so that a question about react-router is not one about react.
  const names = [...new Set(dependencies.map(({ name }) => searchName(name)))].sort((a, b) => b.length - a.length);
  const lookups = all.map((lookup) => ({
    ...lookup,
    words: wordHashes(lookup.example),
    dependency: names.find((name) => hasAllKeywords({ name: lookup.example }, name)),
  }));
  const about = (name: string | undefined) => lookups.filter(({ dependency }) => dependency === name);
  return [
    ...names.map((name) => leadOf(name, about(name))),
    ...groupAlike(about(undefined)).map((sightings) => leadOf(sightings[0].example, sightings)),
  ];
}

function leadOf(subject: string, sightings: readonly Sighting[]): GapLead {
  return {
    id: shortHash(`need\n${subject}`),
    kind: 'need',
    topic: `Keeps looking up ${quoted(subject)}`,
    sightings,
    saving: sightings.length,
    why: `It was looked up ${plural(sightings.length, 'time')}.`,
    walkthroughs: walkthroughsOf(sightings),
  };
}
