import { differenceInterval, Z_99, Z_99_9 } from '../../util/statistics.ts';
import type { TrialArms } from './summary.ts';

export type TrialVerdict = 'helps' | 'does-not-help' | 'too-early';

/** A lesson that prevents less than this share of its pain is not worth its place. */
const MIN_USEFUL_CUT = 0.25;
const MIN_SESSIONS_PER_ARM = 10;

/**
 * Decides whether a lesson helps. The test is repeated after every session, so "helps" needs the 99.9% interval: at
 * 99%, up to one useless lesson in ten would pass at some point. "Does not help" has `MIN_USEFUL_CUT` as its margin.
 */
export function trialVerdictOf({ shown, withheld }: TrialArms): TrialVerdict {
  if (Math.min(shown.n, withheld.n) < MIN_SESSIONS_PER_ARM) return 'too-early';
  if (differenceInterval(withheld, shown, Z_99_9)[0] > 0) return 'helps';
  return differenceInterval(withheld, shown, Z_99, 1 - MIN_USEFUL_CUT)[1] < 0 ? 'does-not-help' : 'too-early';
}

/** Adds up the arms of several lessons. That is sound because every lesson has the same odds of being withheld. */
export function pooledArms(all: readonly TrialArms[]): TrialArms {
  const sum = (arm: keyof TrialArms) => ({
    hits: all.reduce((total, arms) => total + arms[arm].hits, 0),
    n: all.reduce((total, arms) => total + arms[arm].n, 0),
  });
  return { shown: sum('shown'), withheld: sum('withheld') };
}
