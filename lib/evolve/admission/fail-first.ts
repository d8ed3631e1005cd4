// The fail-first gate: without a fix the pain itself has to strike, in a copy where the job can be done.

import * as z from 'zod/mini';
import type { EvalCase } from '../../evals/cases/case.ts';
import { type ArmTotals, type CaseScore, caseJob, type EvalArm, isDone, totalsOf } from '../../evals/compare-arms.ts';
import { missingText } from '../../evals/missing-in-copy.ts';
import type { RunOutcome, RunPool } from '../../evals/run-pool.ts';
import { haltOnCrash } from './held-out-gate.ts';

/** A case is run up to this often, until it gives the result that is being looked for. */
const TRIES_OF_A_CASE = 3;
const RUNS_SHOWN = 2;

export interface CaseTrial {
  /** Runs are cached under this, as in an `Evaluation`. */
  scope: string;
  cases: readonly EvalCase[];
  arm: EvalArm;
}

/** Failed runs as a drafter is shown them. `failed` says in words what went wrong. */
export const failedRunsSchema = z.array(
  z.object({ answer: z.string(), calls: z.array(z.string()), failed: z.optional(z.array(z.string())) }),
);

export interface FailFirstResult {
  totals: ArmTotals;
  runs: z.output<typeof failedRunsSchema>;
  /** Why no fix could be measured on these cases. Undefined where the gate holds. */
  obstacle?: { cause: 'environment' | 'not-reproduced'; reason: string };
}

/** Runs each case until a run of it is as wanted. `shown` lists the cases that got there. */
export async function tryCases(
  pool: RunPool,
  { scope, cases, arm }: CaseTrial,
  isWanted: (score: CaseScore) => boolean,
): Promise<{ shown: EvalCase[]; outcomes: RunOutcome<CaseScore>[] }> {
  const outcomes: RunOutcome<CaseScore>[] = [];
  let open = cases;
  for (let repeat = 0; repeat < TRIES_OF_A_CASE && open.length > 0; repeat++) {
    const round = await pool.runAll(open.map((one) => caseJob(pool, scope, one, arm, repeat)));
    const crashes = round.flatMap(({ crash }) => crash ?? []);
    haltOnCrash('The agent keeps crashing', crashes);
    open = open.filter((_, at) => !round[at]?.value || !isWanted(round[at].value));
    outcomes.push(...round);
  }
  return { shown: cases.filter((one) => !open.includes(one)), outcomes };
}

export function failedRunsOf(outcomes: readonly RunOutcome<CaseScore>[]): FailFirstResult['runs'] {
  return outcomes
    .flatMap(({ value }) => (value && !value.passed ? value : []))
    .slice(0, RUNS_SHOWN)
    .map(({ answer, calls, checks }) => ({
      answer,
      calls,
      failed: checks.flatMap(({ check, passed, why }) => (passed ? [] : (why ?? check))),
    }));
}

/** Runs the cases without a fix. `isProven` says that a probe has seen their job done in the copy. */
export async function failFirst(pool: RunPool, trial: CaseTrial, isProven = false): Promise<FailFirstResult> {
  const cases = trial.cases.filter(({ checks }) => checks.length > 0);
  const needsProof = !isProven && cases.some(({ checks }) => checks.some((check) => 'does' in check));
  const isWanted = (score: CaseScore): boolean => score.struck === true && (!needsProof || isDone(score));
  const { outcomes } = await tryCases(pool, { ...trial, cases }, isWanted);
  const totals = totalsOf(outcomes);
  const struck = outcomes.filter(({ value }) => value?.struck);
  const ended = (cause: 'environment' | 'not-reproduced', reason: string): FailFirstResult => ({
    totals,
    runs: [],
    obstacle: { cause, reason },
  });

  const missing = outcomes.find(({ value }) => value?.missing)?.value?.missing;
  const undone = `None of ${outcomes.length} runs without a fix got the job done.`;
  if (totals.done.hits === 0 && missing)
    return ended('environment', `${undone} ${missingText(pool.project, pool.config.agent.setup, missing)}`);
  if (struck.length === 0) {
    const reason = `The pain struck in none of ${outcomes.length} runs without a fix. Either it is gone, or what the project tells its agent is enough, or it needs cases that bring it out.`;
    return ended('not-reproduced', reason);
  }
  if (totals.done.hits === 0 && needsProof)
    return ended('environment', `${undone} Nor could the command that once did it be seen to work in the copy.`);
  return { totals, runs: failedRunsOf(struck) };
}
