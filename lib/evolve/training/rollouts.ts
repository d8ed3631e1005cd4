// Runs a skill's cases for training. They are the same runs as in `atlas eval`, so neither repeats the other's.
import type { Case } from '../../evals/cases/case.ts';
import { type Arm, caseJob, runsIn, type Score } from '../../evals/evaluate.ts';
import { Halt } from '../../evals/halt.ts';
import type { Lab } from '../../evals/lab.ts';
import type { CaseRuns } from './gate.ts';

export interface Rollout {
  one: Case;
  runs: Score[];
}

export class Rollouts {
  constructor(
    readonly lab: Lab,
    readonly scope: string,
  ) {}

  /** Counts the runs that are not finished. Without `arm`, the text is yet to be written, so all of them count. */
  unpaid(cases: readonly Case[], repeats: number, arm?: Arm): number {
    const slots = this.#slots(cases, repeats, [arm ?? { skills: [] }]);
    return runsIn(slots.filter(({ job }) => !arm || !this.lab.isFinished(job)));
  }

  async of(cases: readonly Case[], repeats: number, arm: Arm): Promise<Rollout[]> {
    const scored = await this.#run(cases, repeats, [arm]);
    return cases.map((one) => ({ one, runs: scored(one, arm).flatMap((score) => score ?? []) }));
  }

  /** Runs the cases in both arms, and pairs the results. A pair in which a run crashed is left out. */
  async paired(cases: readonly Case[], repeats: number, baseline: Arm, candidate: Arm): Promise<CaseRuns[]> {
    const scored = await this.#run(cases, repeats, [candidate, baseline]);
    return cases.map((one) => ({
      id: one.id,
      pairs: scored(one, baseline).flatMap((before, repeat) => {
        const after = scored(one, candidate)[repeat];
        return before && after ? { baseline: before, candidate: after } : [];
      }),
    }));
  }

  #slots(cases: readonly Case[], repeats: number, arms: readonly Arm[]) {
    return Array.from({ length: repeats }, (_, repeat) =>
      cases.flatMap((one) => arms.map((arm) => ({ one, arm, job: caseJob(this.lab, this.scope, one, arm, repeat) }))),
    ).flat();
  }

  async #run(cases: readonly Case[], repeats: number, arms: readonly Arm[]) {
    const slots = this.#slots(cases, repeats, arms);
    const outcomes = await this.lab.runAll(slots.map(({ job }) => job));
    if (outcomes.length > 0 && outcomes.every(({ value }) => !value))
      throw new Halt('outage', `The agent keeps crashing: ${outcomes[0]?.crash}`);
    return (one: Case, arm: Arm): (Score | undefined)[] =>
      outcomes
        .filter((_, at) => slots[at]?.one === one && slots[at]?.arm === arm)
        .map(({ value }) => value && withTrigger(value, one));
  }
}

/** Adds whether the skill loaded as it should to the checks, so edits cannot break that. `passed` does not change. */
function withTrigger(score: Score, { trigger }: Case): Score {
  if (trigger === undefined || score.triggered === null) return score;
  const check = { check: `trigger: ${trigger}`, passed: score.triggered === trigger, isTask: false };
  return { ...score, checks: [...score.checks, check] };
}
