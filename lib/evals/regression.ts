// Runs a skill's own cases as its regression test (`atlas eval`), and records the result for the skill's lifecycle.

import { runContentId } from '../library/promotion-gates.ts';
import { recordRun, runsOf, type SkillRun } from '../library/run-log.ts';
import type { Project } from '../project/project.ts';
import { readCache, writeCache } from '../storage/files.ts';
import { UserError } from '../util/errors.ts';
import { contentHash } from '../util/hash.ts';
import { quoted } from '../util/quoted.ts';
import { clip, oneLine, plural } from '../util/text.ts';
import { caseFile, type EvalCase } from './cases/case.ts';
import { trackedState } from './checkout-files.ts';
import {
  blockedBy,
  type Comparison,
  compareArms,
  type Evaluation,
  maxRunsFor,
  plannedRunsOf,
  scoreText,
} from './compare-arms.ts';
import { HaltError } from './halt.ts';
import type { RunPool } from './run-pool.ts';
import { requireCases, type SkillUnderTest } from './skill-under-test.ts';
import { MIN_PAIRS, whyNoVerdict } from './verdict.ts';

export interface RegressionOptions {
  pairs?: number;
  /** The ids of the only cases to run. */
  only?: readonly string[];
  fresh?: boolean;
  /** Run even where no verdict can come of it. */
  anyway?: boolean;
}

export interface Regression {
  subject: SkillUnderTest;
  evaluation: Evaluation;
  /** The hash of the tested content. It is taken before the runs, since the files may change meanwhile. */
  content: string;
  /** Whether all of the skill's cases are run, and not only those chosen with --case. */
  isWhole: boolean;
  /** Part of the cache key. --fresh starts a new round and saves it, so later commands never reuse older runs. */
  round: string;
  anyway: boolean;
}

interface RegressionOutcome {
  /** Whether the skill is better or no worse than the baseline, and loads only when it should. */
  holds: boolean;
  /** What is recorded for the lifecycle, and why. */
  result: SkillRun['result'];
  reason: string;
}

export interface RegressionReport extends Comparison, RegressionOutcome {
  skill: string;
  content: string;
  against: 'nothing' | 'live';
}

function roundFile(project: Project, { skill }: SkillUnderTest): string {
  return project.local('runs', `round-${contentHash(skill.name).slice(0, 16)}.json`);
}

function lastRound(project: Project, subject: SkillUnderTest): string {
  return String(readCache(roundFile(project, subject)) ?? '');
}

/** Builds the scope under which a skill's runs are cached. Training uses it too, so the two share their runs. */
export function scopeOf(project: Project, subject: SkillUnderTest, round = lastRound(project, subject)): string {
  return JSON.stringify([trackedState(project, subject.hidden), round, subject.hidden]);
}

export function regressionOf(
  project: Project,
  subject: SkillUnderTest,
  options: RegressionOptions,
  now: Date,
): Regression {
  const { pairs = MIN_PAIRS, only, fresh, anyway = false } = options;
  const all = requireCases(project, subject);
  const cases = only ? selectCases(all, only) : all;
  requireDistinct(cases);
  const obstacle = whyNoVerdict(cases.filter(({ checks }) => checks.length > 0).length, pairs);
  if (obstacle && !anyway)
    throw new UserError(`Nothing was spent: ${obstacle}. Add some, or add --anyway to run it without a verdict.`);
  const round = fresh ? now.toISOString() : lastRound(project, subject);
  const scope = scopeOf(project, subject, round);
  return {
    subject,
    evaluation: { scope, cases, candidate: subject.arm, baseline: subject.baseline, pairs },
    content: runContentId(project, subject.skill, subject.tree),
    isWhole: cases.length === all.length,
    round,
    anyway,
  };
}

function selectCases(all: readonly EvalCase[], typed: readonly string[]): EvalCase[] {
  const plain = (id: string): string => id.toLowerCase().replace(/\.md$/, '');
  const [ids, wanted] = [all.map(({ id }) => id), typed.map(plain)];
  const unknown = wanted.find((id) => !ids.map(plain).includes(id));
  if (unknown !== undefined)
    throw new UserError(`No case is named ${quoted(unknown)}. There are: ${clip(oneLine(ids.join(', ')), 400)}.`);
  return all.filter(({ id }) => wanted.includes(plain(id)));
}

/** Refuses identical cases. They would share cached runs, so one run would count several times. */
export function requireDistinct(cases: readonly EvalCase[]): void {
  const seen = new Map<string, string>();
  for (const evalCase of cases) {
    const text = caseFile({ ...evalCase, trigger: undefined, split: undefined });
    const duplicate = seen.get(text);
    if (duplicate)
      throw new UserError(
        `The cases ${quoted(duplicate)} and ${quoted(evalCase.id)} are the same. Change or remove one.`,
      );
    seen.set(text, evalCase.id);
  }
}

/** Describes the runs that are not cached yet, or returns undefined if none. Throws if they exceed the cap. */
export function runsToMake(
  pool: RunPool,
  { evaluation, anyway }: Regression,
  planned = plannedRunsOf(pool, evaluation),
): string | undefined {
  const uncached = planned.filter(({ job }) => !pool.isFinished(job));
  if (uncached.length === 0) return undefined;
  const judged = maxRunsFor(uncached) - uncached.length;
  const [needed, cap] = [uncached.length + judged, pool.config.agent.maxRuns];
  if (needed > cap && !anyway)
    throw new UserError(
      `Nothing was spent: this takes up to ${plural(needed, 'run')}, and the cap is ${cap}. Add --max-runs ${needed}, or --anyway to get as far as the cap.`,
    );
  return [
    `${plural(uncached.length, 'run')} of ${plural(evaluation.cases.length, 'case')}`,
    ...(judged > 0 ? [`up to ${judged} more for the judge`] : []),
    ...(uncached.length < planned.length ? [`${planned.length - uncached.length} finished already`] : []),
  ].join(', ');
}

export function regressionOutcomeOf(comparison: Comparison, isWhole: boolean): RegressionOutcome {
  const { verdict, missing, triggers, candidate, baseline } = comparison;
  const ids = (passed: boolean | null): string =>
    triggers.flatMap((trigger) => (trigger.passed === passed ? trigger.id : [])).join(', ');
  if (verdict === 'inconclusive') return { holds: false, result: 'inconclusive', reason: missing ?? verdict };
  const lacking = (verdict === 'worse' || 2 * candidate.passed.hits < candidate.passed.n) && blockedBy(candidate);
  if (lacking) return { holds: false, result: 'inconclusive', reason: `its runs failed as the copy lacks ${lacking}` };
  if (verdict === 'worse') {
    const reason = candidate.passed.hits < baseline.passed.hits ? 'it does worse' : 'it gets the task done less often';
    return { holds: false, result: 'fail', reason };
  }
  if (ids(false)) return { holds: false, result: 'fail', reason: `it triggers wrongly in ${ids(false)}` };
  // An agent that reports no calls can never show a trigger, so it is judged by its tasks alone.
  if (ids(null) && candidate.wasted !== null)
    return { holds: false, result: 'inconclusive', reason: `its triggering is undecided in ${ids(null)}` };
  if (2 * candidate.passed.hits < candidate.passed.n)
    return { holds: true, result: 'fail', reason: 'it fails most of its own runs' };
  if (!isWhole) return { holds: true, result: 'inconclusive', reason: 'only some of its cases were run' };
  return { holds: true, result: 'pass', reason: verdict === 'better' ? 'it does better' : 'it does no worse' };
}

export async function runRegression(pool: RunPool, regression: Regression): Promise<RegressionReport> {
  const { subject, evaluation, round } = regression;
  if (round) writeCache(roundFile(pool.project, subject), round);
  const comparison = await compareArms(pool, evaluation).catch((error: unknown) => {
    if (error instanceof HaltError && error.why === 'outage') record(pool, regression, 'inconclusive', error.message);
    throw error;
  });
  return recordRegression(pool, regression, comparison);
}

export function recordRegression(pool: RunPool, regression: Regression, comparison: Comparison): RegressionReport {
  const { subject, content, isWhole } = regression;
  const outcome = regressionOutcomeOf(comparison, isWhole);
  record(pool, regression, outcome.result, `Evaluated: ${scoreText(comparison)}; ${outcome.reason}.`);
  return { skill: subject.skill.name, content, against: subject.live ? 'live' : 'nothing', ...comparison, ...outcome };
}

/** Records the result, unless it came wholly from cached runs and repeats the last record. */
function record(pool: RunPool, { subject, content }: Regression, result: SkillRun['result'], evidence: string): void {
  const skill = subject.skill.name;
  const last = runsOf(pool.project, skill, content).findLast(({ by }) => by === 'eval');
  if (pool.budget.runs === 0 && last?.result === result && last.evidence === evidence) return;
  recordRun(pool.project, { skill, content, result, by: 'eval', evidence }, pool.clock());
}
