// Stage 5: a candidate must pass the held-out gate, and must not break or take over the cases of live skills.

import { type EvalCase, readCases } from '../../evals/cases/case.ts';
import {
  type Comparison,
  caseJob,
  compareArms,
  type EvalArm,
  NO_SKILL_ARM,
  scoreText,
  TRIGGER_REPEATS,
} from '../../evals/compare-arms.ts';
import type { RunPool } from '../../evals/run-pool.ts';
import { isTypedOnly } from '../../evals/runners/offer-skills.ts';
import type { OfferedSkill } from '../../evals/runners/runner.ts';
import { armOf } from '../../evals/skill-under-test.ts';
import { ALPHA, MIN_PAIRS, permutationP } from '../../evals/verdict.ts';
import { readTree } from '../../library/files/tree.ts';
import { validationPromptOf } from '../../library/lifecycle.ts';
import { wordsOf } from '../../library/lint/collection.ts';
import { mirroredSkills, skillsInPlace } from '../../library/mirrors/sync.ts';
import { type Skill, skillDisplayPath, storedSkills } from '../../library/skill.ts';
import type { HitCount } from '../../util/statistics.ts';
import { haltOnCrash, heldOutRefusal, measureHeldOut } from '../admission/held-out-gate.ts';
import { gateResultsOf } from './audit-trail.ts';
import type { CandidateRun } from './candidate.ts';
import { type LoggedResults, STEP_RESULTS } from './step-results.ts';

/** How many skills without cases are checked for trigger collisions: those described most like the candidate. */
const COLLISIONS_TRIED = 10;
const CRASHED = 'Runs of the golden suite crashed';

type Suite = LoggedResults['regression'] & {
  /** The comparison on the candidate's own held-out cases. */
  own: Comparison;
  /** The runs that passed over the whole suite, with the candidate and without it. */
  candidate: HitCount;
  baseline: HitCount;
  /** The cases of other skills that the candidate breaks, as `skill/case`. */
  regressions: string[];
};

type SkillInScope = { scope: string; skill: OfferedSkill };

/** Runs another skill's cases with and without the candidate: once each, and in full only where it looks worse. */
async function besideOther(
  pool: RunPool,
  { scope, skill }: SkillInScope,
  other: EvalArm,
  cases: readonly EvalCase[],
): Promise<Comparison['cases']> {
  const evaluation = { scope, candidate: { skills: [...other.skills, skill] }, baseline: other };
  const first = await compareArms(pool, { ...evaluation, cases, pairs: 1 });
  const suspects = cases.filter((_, at) => (first.cases[at]?.candidate ?? 0) < (first.cases[at]?.baseline ?? 0));
  const second = await compareArms(pool, { ...evaluation, cases: suspects, pairs: MIN_PAIRS });
  haltOnCrash(CRASHED, Object.keys({ ...first.crashes, ...second.crashes }));
  return first.cases.map((one) => second.cases.find(({ id }) => id === one.id) ?? one);
}

/** Whether the candidate gets loaded for a request that is the other skill's. */
async function collides(pool: RunPool, { scope, skill }: SkillInScope, other: Skill, arm: EvalArm): Promise<boolean> {
  const one: EvalCase = {
    id: other.name,
    prompt: `Request: ${validationPromptOf(other) ?? other.description}`,
    checks: [],
  };
  const jobs = Array.from({ length: TRIGGER_REPEATS }, (_, repeat) =>
    caseJob(pool, scope, one, { skills: [skill, ...arm.skills] }, repeat),
  );
  const fired = async (some: typeof jobs): Promise<number> => {
    const outcomes = await pool.runAll(some);
    const crashes = outcomes.flatMap(({ crash }) => crash ?? []);
    haltOnCrash(CRASHED, crashes);
    return outcomes.filter(({ value }) => value?.triggered).length;
  };
  return (await fired(jobs.slice(0, 1))) > 0 && 2 * (await fired(jobs)) > TRIGGER_REPEATS;
}

export async function runGoldenSuite({ pool, candidate, settings }: CandidateRun): Promise<Suite> {
  const { project } = pool;
  const { draft, heldOut } = candidate.log.requireResult('draft', STEP_RESULTS.draft);
  const [scope, skill] = [candidate.log.id, { name: draft.name, tree: candidate.tree() }];
  const attempt = 1 + candidate.triesAtGap(pool).filter((other) => gateResultsOf(other).regression).length;
  const minRatio = settings.gates.regression_min_baseline_ratio;
  const arms = { candidate: { skills: [skill] }, baseline: NO_SKILL_ARM };
  const own = await measureHeldOut(pool, { scope, cases: heldOut, ...arms, pairs: MIN_PAIRS }, attempt, CRASHED);
  const suite: Omit<Suite, 'verdict' | 'reason'> = {
    own,
    score: scoreText(own),
    candidate: own.candidate.passed,
    baseline: own.baseline.passed,
    regressions: [],
    uncovered: [],
    collisions: [],
  };
  const ended = (verdict: Suite['verdict'], reason: string): Suite => ({ ...suite, verdict, reason });
  const refusal = heldOutRefusal(own, 'nothing');
  if (refusal?.cause === 'trigger') return ended('fail', 'It loads for requests that it has nothing to do with.');
  if (refusal) return ended(refusal.outcome === 'rejected' ? 'fail' : 'inconclusive', refusal.reason);

  const others = [
    ...mirroredSkills(storedSkills(project)),
    ...skillsInPlace(project).filter(({ fields }) => fields),
  ].map((other) => ({
    other,
    arm: armOf(project, other, readTree(other.folder).tree),
    cases: readCases(other.folder, skillDisplayPath(project, other)).filter(({ checks }) => checks.length > 0),
  }));
  for (const { other, arm, cases } of others.filter((one) => one.cases.length > 0)) {
    for (const { id, n, candidate, baseline } of await besideOther(pool, { scope, skill }, arm, cases)) {
      suite.candidate = { hits: suite.candidate.hits + candidate, n: suite.candidate.n + n };
      suite.baseline = { hits: suite.baseline.hits + baseline, n: suite.baseline.n + n };
      if (permutationP([{ n, candidate: baseline, baseline: candidate }]) <= ALPHA)
        suite.regressions.push(`${other.name}/${id}`);
    }
  }
  const uncovered = others.filter(({ cases }) => cases.length === 0);
  suite.uncovered = uncovered.map(({ other }) => other.name);
  const words = new Set(wordsOf(draft.description));
  const shared = ({ other }: (typeof others)[number]): number =>
    new Set(wordsOf(other.description).filter((word) => words.has(word))).size;
  const nearest = uncovered.filter(({ arm }) => !arm.skills.some(isTypedOnly)).sort((a, b) => shared(b) - shared(a));
  for (const { other, arm } of nearest.slice(0, COLLISIONS_TRIED))
    if (await collides(pool, { scope, skill }, other, arm)) suite.collisions.push(other.name);

  const totals = `${suite.candidate.hits} of ${suite.candidate.n} runs of the whole suite, against ${suite.baseline.hits}`;
  if (suite.regressions.length > 0)
    return ended('fail', `It breaks cases of other skills: ${suite.regressions.join(', ')}.`);
  if (suite.collisions.length > 0)
    return ended('fail', `It loads for requests that belong to ${suite.collisions.join(', ')}.`);
  if (suite.candidate.hits < minRatio * suite.baseline.hits)
    return ended('fail', `It passed ${totals}, which is below the ratio of ${minRatio}.`);
  return ended('pass', `It passed ${totals}, with no regression.`);
}
