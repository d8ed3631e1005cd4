// Decides from the runs whether a step's edits are kept: they must gain on held-out cases, and break no check.

import * as z from 'zod/mini';
import type { CaseScore } from '../../evals/compare-arms.ts';
import { ALPHA, type CasePairs, pairedTest, permutationP } from '../../evals/verdict.ts';
import { countSchema, heldOutGain } from '../admission/held-out-gate.ts';

/** Runs of each training case in a rollout. With fewer than three a side, no broken check could be significant. */
export const ROLLOUTS = 3;
/** The significance level for a check that several cases share. It is stricter, since any drop at all counts there. */
const SHARED_ALPHA = 0.01;

type Run = Pick<CaseScore, 'passed' | 'checks'>;

/** One case's complete pairs of runs. */
export interface CaseRuns {
  id: string;
  pairs: { baseline: Run; candidate: Run }[];
}

export const scoresSchema = z.object({ cases: z.number(), before: countSchema, after: countSchema });
export type BeforeAndAfter = z.output<typeof scoresSchema>;

export const rulingSchema = z.object({
  validation: scoresSchema,
  p: z.nullable(z.number()),
  alpha: z.number(),
  /** The checks that the edits broke. They name held-out cases, so the user sees them and the optimizer does not. */
  broken: z.array(z.string()),
  verdict: z.enum(['kept', 'no-gain', 'broke', 'undecided']),
});
export type EditRuling = z.output<typeof rulingSchema>;

function tally(pairs: CaseRuns['pairs'], holds: (run: Run) => boolean = ({ passed }) => passed): CasePairs {
  const count = (arm: 'baseline' | 'candidate'): number => pairs.filter((pair) => holds(pair[arm])).length;
  return { n: pairs.length, baseline: count('baseline'), candidate: count('candidate') };
}

export function scoresOf(cases: readonly CaseRuns[]): BeforeAndAfter {
  const { n, baseline, candidate } = tally(cases.flatMap(({ pairs }) => pairs));
  return { cases: cases.length, before: { hits: baseline, n }, after: { hits: candidate, n } };
}

function chanceOfDrop(tallies: readonly CasePairs[]): number {
  return permutationP(tallies.map(({ n, baseline, candidate }) => ({ n, baseline: candidate, candidate: baseline })));
}

/**
 * Lists the checks that the edits broke. Agents vary, so one failure shows nothing: a check must fail most runs of a
 * case, by more than chance explains, or drop significantly over all the cases that share it.
 */
export function brokenChecks(cases: readonly CaseRuns[]): string[] {
  const byCheck = new Map<string, (CasePairs & { id: string })[]>();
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
 * Rules on one step's edits. The steps share ALPHA equally, so that a whole run keeps a useless edit at most that
 * often. `guards` runs other cases that must not break, and is called only if validation has improved.
 */
export async function ruleOnEdits(
  validation: readonly CaseRuns[],
  guards: () => Promise<CaseRuns[]>,
  steps: number,
): Promise<EditRuling> {
  const judgement = pairedTest(
    validation.map(({ pairs }) => tally(pairs)),
    ALPHA / steps,
  );
  const measured = { validation: scoresOf(validation), p: judgement.p, alpha: judgement.alpha, broken: [] };
  const gain = heldOutGain(judgement);
  if (gain !== 'proven') return { ...measured, verdict: gain === 'too-few-runs' ? 'undecided' : 'no-gain' };
  const seen = brokenChecks(validation);
  const broken = seen.length > 0 ? seen : brokenChecks(await guards());
  return { ...measured, broken, verdict: broken.length > 0 ? 'broke' : 'kept' };
}
