// Stage 5: a candidate must pass the held-out gate, and must not break or take over the cases of live skills.

import { type Case, readCases } from '../../evals/cases/case.ts';
import {
  type Arm,
  type Comparison,
  caseJob,
  compare,
  NOTHING,
  scoreText,
  TRIGGER_REPEATS,
} from '../../evals/evaluate.ts';
import type { Lab } from '../../evals/lab.ts';
import { isTypedOnly } from '../../evals/runners/offer.ts';
import type { OfferedSkill } from '../../evals/runners/runner.ts';
import { armOf } from '../../evals/subject.ts';
import { ALPHA, LEAST_PAIRS, permutationP } from '../../evals/verdict.ts';
import { readTree } from '../../library/files/tree.ts';
import { validationPromptOf } from '../../library/lifecycle.ts';
import { wordsOf } from '../../library/lint/collection.ts';
import { mirroredSkills, skillsInPlace } from '../../library/mirrors/sync.ts';
import { placeOf, type Skill, storedSkills } from '../../library/skill.ts';
import type { Count } from '../../util/statistics.ts';
import { haltOnCrash, heldOutRefusal, measureHeldOut } from '../admission/held-out-gate.ts';
import type { CandidateRun } from './candidate.ts';
import { type LoggedResults, STEP_RESULTS } from './sound-log.ts';
import { gateResultsOf } from './trail.ts';

/** How many skills without cases are checked for trigger collisions: those described most like the candidate. */
const COLLISIONS_TRIED = 10;
const CRASHED = 'Runs of the golden suite crashed';

type Suite = LoggedResults['regression'] & {
  /** The comparison on the candidate's own held-out cases. */
  own: Comparison;
  /** The runs that passed over the whole suite, with the candidate and without it. */
  candidate: Count;
  baseline: Count;
  /** The cases of other skills that the candidate breaks, as `skill/case`. */
  regressions: string[];
};

type SkillInScope = { scope: string; skill: OfferedSkill };

/** Runs another skill's cases with and without the candidate: once each, and in full only where it looks worse. */
async function besideOther(
  lab: Lab,
  { scope, skill }: SkillInScope,
  other: Arm,
  cases: readonly Case[],
): Promise<Comparison['cases']> {
  const evaluation = { scope, candidate: { skills: [...other.skills, skill] }, baseline: other };
  const first = await compare(lab, { ...evaluation, cases, pairs: 1 });
  const suspects = cases.filter((_, at) => (first.cases[at]?.candidate ?? 0) < (first.cases[at]?.baseline ?? 0));
  const second = await compare(lab, { ...evaluation, cases: suspects, pairs: LEAST_PAIRS });
  haltOnCrash(CRASHED, Object.keys({ ...first.crashes, ...second.crashes }));
  return first.cases.map((one) => second.cases.find(({ id }) => id === one.id) ?? one);
}

/** Whether the candidate gets loaded for a request that is the other skill's. */
async function collides(lab: Lab, { scope, skill }: SkillInScope, other: Skill, arm: Arm): Promise<boolean> {
  const one: Case = {
    id: other.name,
    prompt: `Request: ${validationPromptOf(other) ?? other.description}`,
    checks: [],
  };
  const jobs = Array.from({ length: TRIGGER_REPEATS }, (_, repeat) =>
    caseJob(lab, scope, one, { skills: [skill, ...arm.skills] }, repeat),
  );
  const fired = async (some: typeof jobs): Promise<number> => {
    const outcomes = await lab.runAll(some);
    haltOnCrash(
      CRASHED,
      outcomes.flatMap(({ crash }) => crash ?? []),
    );
    return outcomes.filter(({ value }) => value?.triggered).length;
  };
  return (await fired(jobs.slice(0, 1))) > 0 && 2 * (await fired(jobs)) > TRIGGER_REPEATS;
}

export async function runGoldenSuite({ lab, candidate, settings }: CandidateRun): Promise<Suite> {
  const { project } = lab;
  const { draft, heldOut } = candidate.log.requireResult('draft', STEP_RESULTS.draft);
  const [scope, skill] = [candidate.log.id, { name: draft.name, tree: candidate.tree() }];
  const attempt = 1 + candidate.triesAtGap(lab).filter((other) => gateResultsOf(other).regression).length;
  const minRatio = settings.gates.regression_min_baseline_ratio;
  const arms = { candidate: { skills: [skill] }, baseline: NOTHING };
  const own = await measureHeldOut(lab, { scope, cases: heldOut, ...arms, attempt, crashMessage: CRASHED });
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
    cases: readCases(other.folder, placeOf(project, other)).filter(({ checks }) => checks.length > 0),
  }));
  for (const { other, arm, cases } of others.filter((one) => one.cases.length > 0)) {
    for (const { id, n, candidate, baseline } of await besideOther(lab, { scope, skill }, arm, cases)) {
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
    if (await collides(lab, { scope, skill }, other, arm)) suite.collisions.push(other.name);

  const totals = `${suite.candidate.hits} of ${suite.candidate.n} runs of the whole suite, against ${suite.baseline.hits}`;
  if (suite.regressions.length > 0)
    return ended('fail', `It breaks cases of other skills: ${suite.regressions.join(', ')}.`);
  if (suite.collisions.length > 0)
    return ended('fail', `It loads for requests that belong to ${suite.collisions.join(', ')}.`);
  if (suite.candidate.hits < minRatio * suite.baseline.hits)
    return ended('fail', `It passed ${totals}, which is below the ratio of ${minRatio}.`);
  return ended('pass', `It passed ${totals}, with no regression.`);
}
