// Chooses the few sessions that show best how a gap's work is done, and where it goes wrong.

import type { Episode } from '../../../pain/episode.ts';
import { holdsBypass } from '../../../pain/repairs/bypass.ts';
import type { Turn } from '../../../remedies/habits/habit-log.ts';
import { unsafeTextReason } from '../../../remedies/rules/unsafe-text.ts';
import { toStorableText } from '../../../util/redact.ts';
import type { Walkthrough } from '../gap.ts';

export const MAX_WALKTHROUGHS = 4;
const BEST_SHOWN = 2;
const MAX_LINES = 20;
const MAX_LINE = 200;

/** Bounds captured lines, and drops those that would be unsafe to show to an agent. */
export function safeLines(lines: readonly string[] = []): string[] {
  const bounded = lines.slice(0, MAX_LINES).map((line) => toStorableText(line, MAX_LINE));
  return bounded.filter((line) => line !== '' && !unsafeTextReason(line));
}

/**
 * The turns that did most of the `core` jobs with least trouble, and then those that add a correction or a wrong turn.
 * A turn from before the work was seen to recur has only the names of its jobs.
 */
export function walkthroughsOf(
  sightings: readonly { session: string; turn?: Turn }[],
  core: readonly string[] = [],
): Walkthrough[] {
  const done = ({ jobs }: Turn): number => core.filter((job) => jobs.includes(job)).length;
  const trouble = ({ failed = 0, corrections = [] }: Turn): number => failed + corrections.length;
  const ranked = sightings
    .flatMap(({ session, turn }) => (turn ? { session, turn } : []))
    .sort(
      ({ turn: a }, { turn: b }) =>
        Number(!!b.worked) - Number(!!a.worked) || done(b) - done(a) || trouble(a) - trouble(b) || a.calls - b.calls,
    );
  const chosen = new Map<string, Turn>();
  const addFirst = (fits: (turn: Turn) => boolean): void => {
    const found = ranked.find(({ session, turn }) => !chosen.has(session) && fits(turn));
    if (found && chosen.size < MAX_WALKTHROUGHS) chosen.set(found.session, found.turn);
  };
  const adds = (field: 'corrections' | 'wrongTurns' | 'jobs') => (turn: Turn) =>
    turn[field]?.some((line) => ![...chosen.values()].some((other) => other[field]?.includes(line))) ?? false;
  for (let count = 0; count < BEST_SHOWN; count++) addFirst(count === 0 ? () => true : adds('jobs'));
  for (const field of ['corrections', 'wrongTurns', 'corrections', 'wrongTurns'] as const) addFirst(adds(field));
  return [...chosen.values()].map(({ calls, worked, jobs, edited, wrongTurns, corrections }) => ({
    calls,
    worked: safeLines(worked ?? jobs),
    edited: safeLines(edited),
    wrongTurns: safeLines(wrongTurns),
    corrections: safeLines(corrections),
  }));
}

/** The same for a pain: its latest episodes in different sessions, those that were repaired first. */
export function walkthroughsOfPain(episodes: readonly Episode[]): Walkthrough[] {
  const repairOf = ({ fix, bypass }: Episode): string[] => (fix && !bypass && !holdsBypass(fix.text) ? [fix.text] : []);
  const ranked = episodes.toSorted((a, b) => repairOf(a).length - repairOf(b).length);
  const bySession = new Map(ranked.map((episode) => [episode.session, episode]));
  return ranked
    .filter((episode) => bySession.get(episode.session) === episode)
    .slice(-MAX_WALKTHROUGHS)
    .reverse()
    .map((episode) => ({
      calls: episode.calls.length,
      worked: safeLines(repairOf(episode)),
      edited: [],
      wrongTurns: safeLines(episode.evidence),
      corrections: [],
    }));
}
