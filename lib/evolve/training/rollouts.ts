// Runs a skill's cases for training. They are the same runs as in `atlas eval`, so neither repeats the other's.
import type { EvalCase } from '../../evals/cases/case.ts';
import { type CaseScore, caseJob, type EvalArm, maxRunsFor } from '../../evals/compare-arms.ts';
import { HaltError } from '../../evals/halt.ts';
import type { RunPool } from '../../evals/run-pool.ts';
import type { CaseRuns } from './keep-edits.ts';

export interface Rollout {
  one: EvalCase;
  runs: CaseScore[];
}

export class Rollouts {
  constructor(
    readonly pool: RunPool,
    readonly scope: string,
  ) {}

  /** Counts the runs that are not finished. Without `arm`, the text is yet to be written, so all of them count. */
  unpaid(cases: readonly EvalCase[], repeats: number, arm?: EvalArm): number {
    const slots = this.#slots(cases, repeats, [arm ?? { skills: [] }]);
    return maxRunsFor(slots.filter(({ job }) => !arm || !this.pool.isFinished(job)));
  }

  async of(cases: readonly EvalCase[], repeats: number, arm: EvalArm): Promise<Rollout[]> {
    const scored = await this.#run(cases, repeats, [arm]);
    return cases.map((one) => ({ one, runs: scored(one, arm).flatMap((score) => score ?? []) }));
  }

  /** Runs the cases in both arms, and pairs the results. A pair in which a run crashed is left out. */
  async paired(
    cases: readonly EvalCase[],
    repeats: number,
    baseline: EvalArm,
    candidate: EvalArm,
  ): Promise<CaseRuns[]> {
    const scored = await this.#run(cases, repeats, [candidate, baseline]);
    return cases.map((one) => ({
      id: one.id,
      pairs: scored(one, baseline).flatMap((before, repeat) => {
        const after = scored(one, candidate)[repeat];
        return before && after ? { baseline: before, candidate: after } : [];
      }),
    }));
  }

  #slots(cases: readonly EvalCase[], repeats: number, arms: readonly EvalArm[]) {
    return Array.from({ length: repeats }, (_, repeat) =>
      cases.flatMap((one) => arms.map((arm) => ({ one, arm, job: caseJob(this.pool, this.scope, one, arm, repeat) }))),
    ).flat();
  }

  async #run(cases: readonly EvalCase[], repeats: number, arms: readonly EvalArm[]) {
    const slots = this.#slots(cases, repeats, arms);
    const outcomes = await this.pool.runAll(slots.map(({ job }) => job));
    if (outcomes.length > 0 && outcomes.every(({ value }) => !value))
      throw new HaltError('outage', `The agent keeps crashing: ${outcomes[0]?.crash}`);
    return (one: EvalCase, arm: EvalArm): (CaseScore | undefined)[] =>
      outcomes
        .filter((_, at) => slots[at]?.one === one && slots[at]?.arm === arm)
        .map(({ value }) => value && withTrigger(value, one));
  }
}

/** Adds whether the skill loaded as it should to the checks, so edits cannot break that. `passed` does not change. */
function withTrigger(score: CaseScore, { trigger }: EvalCase): CaseScore {
  if (trigger === undefined || score.triggered === null) return score;
  const check = { check: `trigger: ${trigger}`, passed: score.triggered === trigger, isTask: false };
  return { ...score, checks: [...score.checks, check] };
}
