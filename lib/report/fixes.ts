// Fixes and their effect as `--json` shows them. Fields may be added, never removed or changed.
import { basename, isAbsolute } from 'node:path';
import type { Episode } from '../pain/episode.ts';
import type { Fix } from '../remedies/fixes/fix-log.ts';
import type { LessonEvidence } from '../remedies/lessons/lesson-status.ts';
import { ignoreErrors } from '../util/errors.ts';
import { plural } from '../util/text.ts';

export interface FixReport extends Pick<Fix, 'pains' | 'way' | 'text' | 'at' | 'before'> {
  files: string[];
  /** How many episodes the pains have had since, and how many sessions have done work since. */
  since: number;
  sessionsSince: number;
  /** Why what we wrote is no longer true. Null while it is. */
  untrue: string | null;
}

export function reportFixes(
  fixes: readonly Fix[],
  episodes: readonly Pick<Episode, 'pain' | 'at'>[],
  starts: readonly number[],
  { verify, trials }: LessonEvidence,
): FixReport[] {
  return fixes.map(({ pains, way, text, at, before, edits, checks }) => {
    const writesLesson = way === 'added' || way === 'noted';
    const isContradicted = writesLesson && pains.some((id) => (trials.lessons[id]?.contradictedAt ?? '') > at);
    return {
      ...{ pains, way, text, at, before },
      files: [...new Set(edits.map(({ file }) => file))],
      since: episodes.filter((episode) => episode.at > at && pains.includes(episode.pain)).length,
      sessionsSince: starts.filter((start) => start > Date.parse(at)).length,
      untrue: ignoreErrors(() => verify(checks)) ?? (isContradicted ? 'a later call contradicted it' : null),
    };
  });
}

export function fixLines(fixes: readonly FixReport[]): string[] {
  return mostUrgentFirst(fixes).map(fixLine);
}

/** Those that are no longer true first, then those whose pain came back, then the costliest. */
export function mostUrgentFirst(fixes: readonly FixReport[]): FixReport[] {
  const urgency = ({ untrue, since }: FixReport): number => (untrue ? 2 : Number(since > 0));
  return fixes.toReversed().sort((a, b) => urgency(b) - urgency(a) || b.before - a.before);
}

export function fixLine({ pains: [id], files, at, before, since, sessionsSince, untrue }: FixReport): string {
  const place = files.map((file) => (isAbsolute(file) ? `your own ${basename(file)}` : file)).join(' and ');
  if (untrue) return `No longer true: what the fix of ${id} wrote in ${place}, since ${untrue}.`;
  const later = sessionsSince > 0 ? ` in ${plural(sessionsSince, 'session')}` : '';
  return `${since > 0 ? 'Came back' : 'Fixed'}: ${id}, in ${place} on ${at.slice(0, 10)}. It struck ${plural(before, 'time')} before, and ${since}${later} since.`;
}
