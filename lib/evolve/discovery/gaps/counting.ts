// Turns sightings into a gap's evidence and confidence, in the same way for every kind of gap.
import type { Turn } from '../../../remedies/habits/habit-log.ts';
import type { RequestTrace } from '../../../remedies/habits/same-request.ts';
import { areAlike } from '../../../remedies/habits/word-hashes.ts';
import { DAY_MS } from '../../../util/time.ts';
import type { Gap, Walkthrough } from '../gap.ts';
import { safeLines } from './walkthroughs.ts';

export const MIN_SESSIONS = 2;
/** What trouble is taken to cost: a wrong turn and the call that recovers from it, and work that is done again. */
export const CALLS_PER_WRONG_TURN = 2;
export const CALLS_PER_CORRECTION = 5;
const EXAMPLES_SHOWN = 3;
const PACE_DAYS = 30;

export interface Sighting {
  session: string;
  at: string;
  example?: string;
  turn?: Turn;
}

/** A possible gap, with its sightings not yet counted. */
export interface GapLead extends Pick<Gap, 'id' | 'kind' | 'topic' | 'why' | 'rubric'> {
  sightings: readonly Sighting[];
  pains?: string[];
  worked?: string;
  saving: number;
  walkthroughs: Walkthrough[];
  /** A sequence's commands, or the jobs that a request usually leads to. */
  commands?: string[];
  requests?: RequestTrace[];
}

/** Five sessions give 0.7 among up to a hundred. Among more it takes more, since some repeats are chance. */
export function confidenceOf({ sessions, of }: Pick<Gap['evidence'], 'sessions' | 'of'>): number {
  return Math.floor((1000 * sessions) / (sessions + Math.max(2, Math.sqrt(of) / 5))) / 1000;
}

export function sessionsIn(sightings: readonly Pick<Sighting, 'session'>[]): number {
  return new Set(sightings.map(({ session }) => session)).size;
}

export function gapOf(lead: GapLead, of: number, now: Date): Gap {
  const { id, kind, topic, rubric, sightings, pains = [], worked, why, walkthroughs } = lead;
  const examples = safeLines([...new Set(sightings.flatMap(({ example }) => example ?? []))]).slice(0, EXAMPLES_SHOWN);
  const counts = { sessions: sessionsIn(sightings), of, count: sightings.length };
  const evidence = { ...counts, examples, worked, perDay: paceOf(sightings, now), walkthroughs };
  const saving = Math.round(10 * lead.saving) / 10;
  return { id, kind, topic, confidence: confidenceOf(counts), saving, why, evidence, pains, rubric };
}

/** Sightings per day, over the last 30 days or since the first. If none is that recent, over all the time since the first. */
function paceOf(sightings: readonly Sighting[], now: Date): number {
  const dayOf = (ms: number): number => Math.floor(ms / DAY_MS);
  const ages = sightings.map(({ at }) => Math.max(0, dayOf(now.getTime()) - dayOf(Date.parse(at)) || 0));
  const recent = ages.filter((age) => age < PACE_DAYS);
  const oldest = ages.reduce((a, b) => Math.max(a, b), 0);
  const perDay = recent.length > 0 ? recent.length / Math.min(PACE_DAYS, oldest + 1) : ages.length / (oldest + 1);
  return Number(perDay.toPrecision(3));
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
