// Estimates how many repeats and wasted calls the lessons prevented, from the pooled trial of all lessons.

import type { Interval } from '../util/statistics.ts';
import type { ProjectStatus } from './status-json.ts';

export interface Estimate {
  estimate: number;
  /** The 95% interval. A value below zero means that the lessons made things worse. */
  interval: Interval;
}

export interface Savings {
  /** Whether the trial shows a saving. A 95% interval above zero is not enough, as users look after every session. */
  isShown: boolean;
  /** How many more times a pain would have come back in the sessions that were shown its lesson. */
  repeats: Estimate;
  /** The wasted calls avoided: `repeats` times a repeat's average cost, which the interval treats as exact. */
  calls: Estimate;
}

/** `tried` are the pains whose lessons have been shown. Null until both arms have a session. */
export function estimateSavings(
  { trials, pains }: Pick<ProjectStatus, 'trials' | 'pains'>,
  tried: ReadonlySet<string>,
): Savings | null {
  if (!trials.difference) return null;
  const answered = pains.filter(({ id }) => tried.has(id));
  const total = (field: 'wasted' | 'sessions'): number => answered.reduce((sum, pain) => sum + pain[field], 0);
  const repeats = scaled(trials.difference, trials.shown.n);
  return {
    isShown: trials.verdict === 'helps',
    repeats,
    calls: scaled(repeats, total('wasted') / (total('sessions') || 1)),
  };
}

export function scaled({ estimate, interval: [low, high] }: Estimate, factor: number): Estimate {
  return { estimate: estimate * factor, interval: [low * factor, high * factor] };
}
