// A skill's own cases as its regression test: what is run, and what the outcome means for its lifecycle.

import { runContent } from '../library/gates.ts';
import { recordRun, runsOf, type SkillRun } from '../library/runs.ts';
import { quoted } from '../pain/describe.ts';
import type { Project } from '../project/project.ts';
import { readCache, writeCache } from '../storage/files.ts';
import { UserError } from '../util/errors.ts';
import { contentHash } from '../util/hash.ts';
import { clip, oneLine, plural } from '../util/text.ts';
import { type Case, caseFile } from './cases/case.ts';
import { trackedState } from './checkout-files.ts';
import { type Comparison, compare, type Evaluation, runsIn, scoreText, slotsOf } from './evaluate.ts';
import { Halt } from './halt.ts';
import type { Lab } from './lab.ts';
import { requireCases, type Subject } from './subject.ts';
import { LEAST_PAIRS, whyNoVerdict } from './verdict.ts';

export interface RegressionOptions {
  pairs?: number;
  /** The ids of the only cases to run. */
  only?: readonly string[];
  fresh?: boolean;
  /** Run even where no verdict can come of it. */
  anyway?: boolean;
}

export interface Regression {
  subject: Subject;
  evaluation: Evaluation;
  /** Of all that is run, taken before the runs, since the files may change meanwhile. */
  content: string;
  isWhole: boolean;
  /** Set by --fresh and kept, so that later commands go on from the new runs and never fall back on the old. */
  round: string;
  anyway: boolean;
}

export interface Standing {
  /** Better or no worse, with its triggers right. */
  holds: boolean;
  /** What is recorded for the lifecycle, and why. */
  result: SkillRun['result'];
  reason: string;
}

export interface RegressionReport extends Comparison, Standing {
  skill: string;
  content: string;
  against: 'nothing' | 'live';
}

function roundFile(project: Project, { skill }: Subject): string {
  return project.local('runs', `round-${contentHash(skill.name).slice(0, 16)}.json`);
}

function lastRound(project: Project, subject: Subject): string {
  return String(readCache(roundFile(project, subject)) ?? '');
}

/** Training has the same, so that each uses the other's runs. */
export function scopeOf(project: Project, subject: Subject, round = lastRound(project, subject)): string {
  return JSON.stringify([trackedState(project, subject.hidden), round, subject.hidden]);
}

export function regressionOf(project: Project, subject: Subject, options: RegressionOptions, now: Date): Regression {
  const { pairs = LEAST_PAIRS, only, fresh, anyway = false } = options;
  const all = requireCases(project, subject);
  const cases = only ? chosen(all, only) : all;
  requireDistinct(cases);
  const obstacle = whyNoVerdict(cases.filter(({ checks }) => checks.length > 0).length, pairs);
  if (obstacle && !anyway)
    throw new UserError(`Nothing was spent: ${obstacle}. Add some, or add --anyway to run it without a verdict.`);
  const round = fresh ? now.toISOString() : lastRound(project, subject);
  const scope = scopeOf(project, subject, round);
  return {
    subject,
    evaluation: { scope, cases, candidate: subject.arm, baseline: subject.baseline, pairs },
    content: runContent(project, subject.skill, subject.tree),
    isWhole: cases.length === all.length,
    round,
    anyway,
  };
}

function chosen(all: readonly Case[], typed: readonly string[]): Case[] {
  const plain = (id: string): string => id.toLowerCase().replace(/\.md$/, '');
  const [ids, wanted] = [all.map(({ id }) => id), typed.map(plain)];
  const unknown = wanted.find((id) => !ids.map(plain).includes(id));
  if (unknown !== undefined)
    throw new UserError(`No case is named ${quoted(unknown)}. There are: ${clip(oneLine(ids.join(', ')), 400)}.`);
  return all.filter(({ id }) => wanted.includes(plain(id)));
}

/** Copies of one case would share their runs, and each run would count several times. */
export function requireDistinct(cases: readonly Case[]): void {
  const seen = new Map<string, string>();
  for (const one of cases) {
    const text = caseFile({ ...one, trigger: undefined, split: undefined });
    const twin = seen.get(text);
    if (twin)
      throw new UserError(`The cases ${quoted(twin)} and ${quoted(one.id)} are the same. Change or remove one.`);
    seen.set(text, one.id);
  }
}

/** What is still to be run, in words, or undefined if nothing is. Throws where the cap would stop it short. */
export function runsToMake(
  lab: Lab,
  { evaluation, anyway }: Regression,
  slots = slotsOf(lab, evaluation),
): string | undefined {
  const left = slots.filter(({ job }) => !lab.isFinished(job));
  if (left.length === 0) return undefined;
  const judged = runsIn(left) - left.length;
  const [needed, cap] = [left.length + judged, lab.config.agent.maxRuns];
  if (needed > cap && !anyway)
    throw new UserError(
      `Nothing was spent: this takes up to ${plural(needed, 'run')}, and the cap is ${cap}. Add --max-runs ${needed}, or --anyway to get as far as the cap.`,
    );
  return [
    `${plural(left.length, 'run')} of ${plural(evaluation.cases.length, 'case')}`,
    ...(judged > 0 ? [`up to ${judged} more for the judge`] : []),
    ...(left.length < slots.length ? [`${slots.length - left.length} finished already`] : []),
  ].join(', ');
}

export function standingOf(comparison: Comparison, isWhole: boolean): Standing {
  const { verdict, missing, triggers, candidate, baseline } = comparison;
  const ids = (passed: boolean | null): string =>
    triggers.flatMap((trigger) => (trigger.passed === passed ? trigger.id : [])).join(', ');
  if (verdict === 'inconclusive') return { holds: false, result: 'inconclusive', reason: missing ?? verdict };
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

export async function runRegression(lab: Lab, regression: Regression): Promise<RegressionReport> {
  const { subject, evaluation, round } = regression;
  if (round) writeCache(roundFile(lab.project, subject), round);
  const comparison = await compare(lab, evaluation).catch((error: unknown) => {
    if (error instanceof Halt && error.why === 'outage') record(lab, regression, 'inconclusive', error.message);
    throw error;
  });
  return recordRegression(lab, regression, comparison);
}

export function recordRegression(lab: Lab, regression: Regression, comparison: Comparison): RegressionReport {
  const { subject, content, isWhole } = regression;
  const standing = standingOf(comparison, isWhole);
  record(lab, regression, standing.result, `Evaluated: ${scoreText(comparison)}; ${standing.reason}.`);
  return { skill: subject.skill.name, content, against: subject.live ? 'live' : 'nothing', ...comparison, ...standing };
}

/** Printing finished runs once more is no new evidence. */
function record(lab: Lab, { subject, content }: Regression, result: SkillRun['result'], evidence: string): void {
  const skill = subject.skill.name;
  const last = runsOf(lab.project, skill, content).findLast(({ by }) => by === 'eval');
  if (lab.budget.runs === 0 && last?.result === result && last.evidence === evidence) return;
  recordRun(lab.project, { skill, content, result, by: 'eval', evidence }, lab.clock());
}
