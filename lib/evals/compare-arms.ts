// Runs cases in repeated pairs, one run with the candidate and one with the baseline, and compares the results.

import { toStorableText } from '../util/redact.ts';
import type { HitCount } from '../util/statistics.ts';
import type { EvalArm } from './arm.ts';
import { type EvalCase, needsEditing } from './cases/case.ts';
import { eventsOf, type GradedRun, gradeChecks, inputOf, loadsSkill, wastedCalls } from './cases/graders.ts';
import type { RunJob, RunOutcome, RunPool } from './run-pool.ts';
import { isTypedOnly } from './runners/offer-skills.ts';
import { ALPHA, type CasePairs, type PairedTestResult, pairedTest } from './verdict.ts';

export const TRIGGER_REPEATS = 3;

export type { EvalArm };

export const NO_SKILL_ARM: EvalArm = { skills: [] };

export interface CaseScore extends GradedRun {
  passed: boolean;
  /** Whether the skill was loaded. This and `wasted` are null when the agent does not report its calls. */
  triggered: boolean | null;
  wasted: number | null;
  /** The answer and the calls, redacted and shortened, to show why a run failed. */
  answer: string;
  calls: string[];
}

/** Whether a run got its task done, whatever it wasted on the way. */
export function isDone({ checks }: CaseScore): boolean {
  return checks.every(({ passed, isTask }) => passed || !isTask);
}

export function toolsFor({ checks }: EvalCase): string[] {
  return ['Bash', 'Read', 'Skill', ...(needsEditing(checks) ? ['Edit', 'Write'] : [])];
}

/** Builds one run of a case. A cached run is reused if it has the same scope, case, arm and repeat number. */
export function caseJob(
  pool: RunPool,
  scope: string,
  evalCase: EvalCase,
  arm: EvalArm,
  repeat: number,
): RunJob<CaseScore> {
  const [skill] = arm.skills;
  const isTyped = skill !== undefined && isTypedOnly(skill) && evalCase.checks.length > 0;
  return {
    key: ['case', scope, evalCase.checks, repeat],
    files: { ...arm.files, ...evalCase.files },
    projectWithout: [...new Set([...arm.skills.map(({ name }) => name), ...(arm.without ?? [])])].sort(),
    task: {
      prompt: isTyped ? `/${skill.name} ${evalCase.prompt}` : evalCase.prompt,
      tools: toolsFor(evalCase),
      skills: arm.skills,
      brief: arm.brief,
    },
    async grade(runResult) {
      const { ending, text, calls } = runResult.run;
      const { checks, ...findings } = await gradeChecks(pool, evalCase, runResult);
      if (ending === 'capped')
        checks.push({ check: 'finishes within its turns and money', passed: false, isTask: true });
      const relative = (line: string): string => line.replaceAll(`${runResult.folder}/`, '');
      return {
        passed: checks.every(({ passed }) => passed),
        checks,
        ...findings,
        triggered: calls ? isTyped || (skill !== undefined && loadsSkill(calls, skill.name)) : null,
        wasted: calls ? wastedCalls(eventsOf(calls, runResult.folder)) : null,
        answer: toStorableText(relative(text), 600),
        calls: (calls ?? [])
          .slice(0, 20)
          .map((call) => toStorableText(relative(`${call.tool} ${inputOf(call)} (${call.result.status})`), 200)),
      };
    },
  };
}

export interface Evaluation {
  scope: string;
  cases: readonly EvalCase[];
  candidate: EvalArm;
  baseline: EvalArm;
  pairs: number;
  alpha?: number;
}

export interface ArmTotals {
  passed: HitCount;
  /** Runs that got the task done, whatever they wasted on the way. */
  done: HitCount;
  /** Means over the arm's runs. Null when there are no runs, or the agent does not report the figure. */
  tokens: number | null;
  wasted: number | null;
  /** How often each check failed. */
  failures: Record<string, number>;
  /** For a check that failed, what went wrong in one such run, in words. */
  reasons?: Record<string, string>;
  /** The runs that failed for want of something in the copy, by what was missing. */
  blocked?: Record<string, number>;
}

export interface Comparison extends PairedTestResult {
  cases: (CasePairs & { id: string })[];
  candidate: ArmTotals;
  baseline: ArmTotals;
  triggers: { id: string; expected: boolean; fired: HitCount; passed: boolean | null }[];
  /** The number of runs that crashed, by error message. */
  crashes: Record<string, number>;
}

export interface PlannedRun {
  one: EvalCase;
  arm: 'candidate' | 'baseline';
  repeat: number;
  job: RunJob<CaseScore>;
}

/** Lists an evaluation's runs. A pair's two runs are adjacent, so that a change over time affects both alike. */
export function plannedRunsOf(pool: RunPool, evaluation: Evaluation): PlannedRun[] {
  const { scope, cases, pairs } = evaluation;
  const without = [evaluation.candidate, evaluation.baseline].flatMap((arm) => [
    ...arm.skills.map(({ name }) => name),
    ...(arm.without ?? []),
  ]);
  const armsOf = ({ checks }: EvalCase, repeat: number): PlannedRun['arm'][] => {
    if (checks.length === 0) return repeat < TRIGGER_REPEATS ? ['candidate'] : [];
    return repeat < pairs ? ['candidate', 'baseline'] : [];
  };
  return Array.from({ length: Math.max(pairs, TRIGGER_REPEATS) }, (_, repeat) =>
    cases.flatMap((one) =>
      armsOf(one, repeat).map((arm) => ({
        one,
        arm,
        repeat,
        job: caseJob(pool, scope, one, { ...evaluation[arm], without }, repeat),
      })),
    ),
  ).flat();
}

/** The most runs that these can take from the budget. Each `judge` check is one more run. */
export function maxRunsFor(planned: readonly Pick<PlannedRun, 'one'>[]): number {
  return planned.length + planned.flatMap(({ one }) => one.checks.filter((check) => 'judge' in check)).length;
}

export function totalsOf(outcomes: readonly RunOutcome<CaseScore>[]): ArmTotals {
  const runs = outcomes.filter((outcome) => outcome.crash === undefined);
  const mean = (values: readonly (number | null)[]): number | null =>
    values.length === 0 || values.includes(null)
      ? null
      : values.reduce<number>((sum, value) => sum + (value ?? 0), 0) / values.length;
  const share = (holds: (score: CaseScore) => boolean): HitCount => ({
    hits: runs.filter(({ value }) => holds(value)).length,
    n: runs.length,
  });
  const reasons = runs.flatMap(({ value }) => value.checks.flatMap(({ check, why }) => (why ? [[check, why]] : [])));
  const blocked = runs.flatMap(({ value }) => value.missing ?? []);
  return {
    passed: share(({ passed }) => passed),
    done: share(isDone),
    tokens: mean(runs.map(({ tokens }) => tokens)),
    wasted: mean(runs.map(({ value }) => value.wasted)),
    failures: countEach(
      runs.flatMap(({ value }) => value.checks.flatMap(({ check, passed }) => (passed ? [] : check))),
    ),
    ...(reasons.length > 0 && { reasons: Object.fromEntries(reasons) }),
    ...(blocked.length > 0 && { blocked: countEach(blocked) }),
  };
}

/** What the copy lacks, if that accounts for half of an arm's failures or more. Those then say nothing of a skill. */
export function blockedBy({ passed, blocked = {} }: ArmTotals): string | undefined {
  const counts = Object.entries(blocked).sort((a, b) => b[1] - a[1]);
  const total = counts.reduce((sum, [, count]) => sum + count, 0);
  return 2 * total >= passed.n - passed.hits ? counts[0]?.[0] : undefined;
}

function countEach(items: readonly string[]): Record<string, number> {
  const counts = new Map<string, number>();
  for (const item of items) counts.set(item, (counts.get(item) ?? 0) + 1);
  return Object.fromEntries(counts);
}

export async function compareArms(pool: RunPool, evaluation: Evaluation): Promise<Comparison> {
  const planned = plannedRunsOf(pool, evaluation);
  return comparisonOf(evaluation, planned, await pool.runAll(planned.map(({ job }) => job)));
}

/** Totals an evaluation's outcomes and gives the verdict. `outcomes` must be in the order of `planned`. */
export function comparisonOf(
  evaluation: Evaluation,
  planned: readonly PlannedRun[],
  outcomes: readonly RunOutcome<CaseScore>[],
): Comparison {
  const outcomesOf = (evalCase: EvalCase, arm: PlannedRun['arm']): RunOutcome<CaseScore>[] =>
    outcomes.filter((_, at) => planned[at]?.one === evalCase && planned[at]?.arm === arm);
  const paired = evaluation.cases
    .filter(({ checks }) => checks.length > 0)
    .map((evalCase) => {
      const [candidate, baseline] = [outcomesOf(evalCase, 'candidate'), outcomesOf(evalCase, 'baseline')];
      const isComplete = (_: unknown, repeat: number): boolean =>
        !!candidate[repeat]?.value && !!baseline[repeat]?.value;
      return { id: evalCase.id, candidate: candidate.filter(isComplete), baseline: baseline.filter(isComplete) };
    });
  const countPairs = (measure: 'passed' | 'done'): Comparison['cases'] =>
    paired.map(({ id, candidate, baseline }) => ({
      id,
      n: candidate.length,
      candidate: totalsOf(candidate)[measure].hits,
      baseline: totalsOf(baseline)[measure].hits,
    }));
  const cases = countPairs('passed');
  const triggers = evaluation.cases.flatMap((evalCase) => {
    if (evalCase.trigger === undefined) return [];
    const seen = outcomesOf(evalCase, 'candidate').flatMap(({ value }) => value?.triggered ?? []);
    const fired = { hits: seen.filter(Boolean).length, n: seen.length };
    // The majority of runs decides, and a tie is undecided.
    const passed = 2 * fired.hits === fired.n ? null : 2 * fired.hits > fired.n === evalCase.trigger;
    return { id: evalCase.id, expected: evalCase.trigger, fired, passed };
  });
  const judgement = pairedTest(cases, evaluation.alpha ?? ALPHA);
  // A baseline that finishes but always wastes calls passes no run, so a candidate that often gives up would beat it.
  const finishesLessOften = pairedTest(countPairs('done')).verdict === 'worse';
  return {
    ...(finishesLessOften ? { ...judgement, verdict: 'worse', missing: undefined } : judgement),
    cases,
    candidate: totalsOf(paired.flatMap(({ candidate }) => candidate)),
    baseline: totalsOf(paired.flatMap(({ baseline }) => baseline)),
    triggers,
    crashes: countEach(outcomes.flatMap(({ crash }) => crash ?? [])),
  };
}

/** Words a comparison's score, for the armory and the decision log. */
export function scoreText({ candidate, baseline, p }: Comparison): string {
  const rate = ({ passed }: ArmTotals): string => `${passed.hits} of ${passed.n}`;
  return `passed ${rate(candidate)} runs, against ${rate(baseline)}${p === null ? '' : ` (p ${p < 0.001 ? '< 0.001' : `= ${p.toFixed(3)}`})`}`;
}
