// Why a candidate did not win, from what its runs did.

import type { ArmTotals } from '../../evals/evaluate.ts';
import type { Count } from '../../util/statistics.ts';

export interface Shortfall {
  cause: 'no-effect' | 'gives-up' | 'harmful';
  reason: string;
}

const rate = ({ hits, n }: Count): number => hits / (n || 1);
const share = ({ hits, n }: Count): string => `${hits} of ${n}`;

export function shortfallOf(candidate: ArmTotals, baseline: ArmTotals, rival: string): Shortfall {
  const done = `the task got done in ${share(candidate.done)} runs, against ${share(baseline.done)} with ${rival}`;
  const passed = `it passed ${share(candidate.passed)} runs, against ${share(baseline.passed)} with ${rival}`;
  const [worst] = Object.entries(candidate.failures).sort((a, b) => b[1] - a[1]);
  const check = worst ? `; it failed "${worst[0]}" most` : '';
  if (rate(candidate.done) < rate(baseline.done) && (candidate.tokens ?? 0) < (baseline.tokens ?? 0))
    return { cause: 'gives-up', reason: `It saves tokens by giving up: ${done}${check}.` };
  if (rate(candidate.done) < rate(baseline.done)) return { cause: 'harmful', reason: `It does harm: ${done}${check}.` };
  if (rate(candidate.passed) < rate(baseline.passed))
    return { cause: 'harmful', reason: `It does harm: ${passed}${check}.` };
  return { cause: 'no-effect', reason: `It is no better than ${rival}: ${passed}${check}.` };
}
