// Turns sightings into a gap's evidence and confidence, in the same way for every kind of gap.
import { areAlike } from '../../../remedies/habits/word-hashes.ts';
import type { Gap } from '../gap.ts';

export const MIN_SESSIONS = 2;
const EXAMPLES_SHOWN = 3;

export interface Sighting {
  session: string;
  example?: string;
}

/** A possible gap, with its sightings not yet counted. */
export interface GapLead extends Pick<Gap, 'id' | 'kind' | 'topic' | 'rubric'> {
  sightings: readonly Sighting[];
  pains?: string[];
  worked?: string;
  /** The calls that it wasted. Without this, each sighting counts as one call. */
  cost?: number;
}

/** Five sessions give 0.7 among up to a hundred. Among more it takes more, since some repeats are chance. */
export function confidenceOf({ sessions, of }: Pick<Gap['evidence'], 'sessions' | 'of'>): number {
  return Math.floor((1000 * sessions) / (sessions + Math.max(2, Math.sqrt(of) / 5))) / 1000;
}

export function sessionsIn(sightings: readonly Sighting[]): number {
  return new Set(sightings.map(({ session }) => session)).size;
}

export function gapOf({ id, kind, topic, rubric, sightings, pains = [], worked }: GapLead, of: number): Gap {
  const examples = [...new Set(sightings.flatMap(({ example }) => example ?? []))].slice(0, EXAMPLES_SHOWN);
  const evidence = { sessions: sessionsIn(sightings), of, count: sightings.length, examples, worked };
  return { id, kind, topic, confidence: confidenceOf(evidence), evidence, pains, rubric };
}

/** Groups items by similar words. Each is compared with a group's first member, so a growing group keeps its id. */
export function groupAlike<Item extends { words: string[] }>(items: readonly Item[]): [Item, ...Item[]][] {
  const groups: [Item, ...Item[]][] = [];
  for (const item of items) {
    const group = groups.find(([first]) => areAlike(first.words, item.words));
    if (group) group.push(item);
    else groups.push([item]);
  }
  return groups;
}
