// What the pooled trial implies that the lessons prevented.

import type { Interval } from '../util/statistics.ts';
import type { Status } from './status-shape.ts';

export interface Estimate {
  estimate: number;
  /** At 95%. Below zero, the lessons made things worse. */
  interval: Interval;
}

export interface Avoided {
  /** Only then is it a saving. A 95% interval above zero is not enough, since people look again after every session. */
  isShown: boolean;
  /** Times that a pain would have come back in a session that was shown its lesson. */
  repeats: Estimate;
  /** Those repeats, at what one has cost on average. The interval leaves out the doubt in that average. */
  calls: Estimate;
}

/** `tried` are the pains whose lessons have been shown. Null until both arms have a session. */
export function avoidedBy(
  { trials, pains }: Pick<Status, 'trials' | 'pains'>,
  tried: ReadonlySet<string>,
): Avoided | null {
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
