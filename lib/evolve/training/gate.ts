// Whether a step's edits are kept, as a pure function of the runs.

import type { Score } from '../../evals/evaluate.ts';
import { ALPHA, judge, type Pairs, permutationP } from '../../evals/verdict.ts';
import type { Count } from '../../util/statistics.ts';

/** Runs of each training case in a rollout. Three against three is the least in which a broken check can show. */
export const ROLLOUTS = 3;
/** For a check that several cases share. It is stricter than for one case, since any drop at all counts there. */
const SHARED_ALPHA = 0.01;

type Run = Pick<Score, 'passed' | 'checks'>;

/** One case's complete pairs of runs. */
export interface CaseRuns {
  id: string;
  pairs: { baseline: Run; candidate: Run }[];
}

export interface Scores {
  cases: number;
  before: Count;
  after: Count;
}

export interface Ruling {
  verdict: 'kept' | 'no-gain' | 'broke' | 'undecided';
  validation: Scores;
  p: number | null;
  alpha: number;
  /** For the user. These name held-out cases, so the optimizer never gets them. */
  broken: string[];
}

function tally(pairs: CaseRuns['pairs'], holds: (run: Run) => boolean = ({ passed }) => passed): Pairs {
  const count = (arm: 'baseline' | 'candidate'): number => pairs.filter((pair) => holds(pair[arm])).length;
  return { n: pairs.length, baseline: count('baseline'), candidate: count('candidate') };
}

export function scoresOf(cases: readonly CaseRuns[]): Scores {
  const { n, baseline, candidate } = tally(cases.flatMap(({ pairs }) => pairs));
  return { cases: cases.length, before: { hits: baseline, n }, after: { hits: candidate, n } };
}

function chanceOfDrop(tallies: readonly Pairs[]): number {
  return permutationP(tallies.map(({ n, baseline, candidate }) => ({ n, baseline: candidate, candidate: baseline })));
}

/**
 * A check is deterministic, and the agent is not, so one failure shows nothing. A check is broken in a case where it
 * now fails most runs, and by more than chance explains; or over all the cases that share it, where it dropped that much.
 */
export function brokenChecks(cases: readonly CaseRuns[]): string[] {
  const byCheck = new Map<string, (Pairs & { id: string })[]>();
  for (const { id, pairs } of cases) {
    const named = pairs.flatMap(({ baseline, candidate }) => [...baseline.checks, ...candidate.checks]);
    for (const name of new Set(named.map(({ check }) => check).filter((check) => !check.startsWith('judge:')))) {
      const counts = tally(pairs, ({ checks }) => checks.every(({ check, passed }) => passed || check !== name));
      byCheck.set(name, [...(byCheck.get(name) ?? []), { id, ...counts }]);
    }
  }
  return [...byCheck].flatMap(([check, tallies]) => {
    const fallen = tallies.filter((one) => 2 * one.candidate < one.n && chanceOfDrop([one]) <= ALPHA);
    if (fallen.length > 0) return fallen.map(({ id }) => `${check} (${id})`);
    return chanceOfDrop(tallies) <= SHARED_ALPHA ? `${check} (across cases)` : [];
  });
}

/**
 * The steps of a run share ALPHA equally, so that a run of useless edits keeps one at most that often. `guards` gives
 * the runs of other cases that must not break, and is paid for only where validation has improved.
 */
export async function rule(
  validation: readonly CaseRuns[],
  guards: () => Promise<CaseRuns[]>,
  steps: number,
): Promise<Ruling> {
  const { verdict, p, alpha } = judge(
    validation.map(({ pairs }) => tally(pairs)),
    ALPHA / steps,
  );
  const measured = { validation: scoresOf(validation), p, alpha, broken: [] };
  if (p === null) return { ...measured, verdict: 'undecided' };
  if (verdict !== 'better') return { ...measured, verdict: 'no-gain' };
  const seen = brokenChecks(validation);
  const broken = seen.length > 0 ? seen : brokenChecks(await guards());
  return { ...measured, broken, verdict: broken.length > 0 ? 'broke' : 'kept' };
}
