// Stage 5: the candidate's held-out cases, and every live skill's cases with the candidate beside it.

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
import { Halt } from '../../evals/halt.ts';
import type { Lab } from '../../evals/lab.ts';
import { isTypedOnly } from '../../evals/runners/offer.ts';
import type { OfferedSkill } from '../../evals/runners/runner.ts';
import { armOf } from '../../evals/subject.ts';
import { ALPHA, alphaForAttempt, LEAST_PAIRS, permutationP } from '../../evals/verdict.ts';
import { readTree } from '../../library/files/tree.ts';
import { validationPromptOf } from '../../library/lifecycle.ts';
import { wordsOf } from '../../library/lint/collection.ts';
import { mirroredSkills, skillsInPlace } from '../../library/mirrors/sync.ts';
import { placeOf, type Skill, storedSkills } from '../../library/skill.ts';
import type { Count } from '../../util/statistics.ts';
import { shortfallOf } from '../drafts/shortfall.ts';

/** Of the skills with no cases, those whose descriptions are nearest to the candidate's are tried. */
const COLLISIONS_TRIED = 10;

export interface Suite {
  verdict: 'pass' | 'fail' | 'inconclusive';
  reason: string;
  /** On its own held-out cases. */
  score: string;
  own: Comparison;
  /** Over the whole suite. */
  candidate: Count;
  baseline: Count;
  /** As `skill/case`. */
  regressions: string[];
  uncovered: string[];
  collisions: string[];
}

export interface SuiteOptions {
  scope: string;
  skill: OfferedSkill;
  description: string;
  heldOut: readonly Case[];
  attempt: number;
  minRatio: number;
}

function requireNoCrash({ crashes }: Pick<Comparison, 'crashes'>): void {
  const [crash] = Object.keys(crashes);
  if (crash) throw new Halt('outage', `Runs of the golden suite crashed: ${crash}`);
}

/** One pair for each case. Only a case that then looks worse is worth the runs that can tell. */
async function besideOther(lab: Lab, { scope, skill }: SuiteOptions, other: Arm, cases: readonly Case[]) {
  const evaluation = { scope, candidate: { skills: [...other.skills, skill] }, baseline: other };
  const first = await compare(lab, { ...evaluation, cases, pairs: 1 });
  const suspects = cases.filter((_, at) => (first.cases[at]?.candidate ?? 0) < (first.cases[at]?.baseline ?? 0));
  const second = await compare(lab, { ...evaluation, cases: suspects, pairs: LEAST_PAIRS });
  for (const comparison of [first, second]) requireNoCrash(comparison);
  return first.cases.map((one) => second.cases.find(({ id }) => id === one.id) ?? one);
}

/** Whether the candidate gets loaded for a request that is the other skill's. */
async function collides(lab: Lab, { scope, skill }: SuiteOptions, other: Skill, arm: Arm): Promise<boolean> {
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
    requireNoCrash({
      crashes: Object.fromEntries(outcomes.flatMap(({ crash }) => (crash === undefined ? [] : [[crash, 1]]))),
    });
    return outcomes.filter(({ value }) => value?.triggered).length;
  };
  return (await fired(jobs.slice(0, 1))) > 0 && 2 * (await fired(jobs)) > TRIGGER_REPEATS;
}

export async function runGoldenSuite(lab: Lab, options: SuiteOptions): Promise<Suite> {
  const { project } = lab;
  const { scope, skill, heldOut, attempt, minRatio } = options;
  const own = await compare(lab, {
    scope,
    cases: heldOut,
    candidate: { skills: [skill] },
    baseline: NOTHING,
    pairs: LEAST_PAIRS,
    alpha: alphaForAttempt(attempt),
  });
  if (own.p === null) requireNoCrash(own);
  const suite = {
    own,
    score: scoreText(own),
    candidate: { ...own.candidate.passed },
    baseline: { ...own.baseline.passed },
    regressions: [],
    uncovered: [],
    collisions: [],
  } as Omit<Suite, 'verdict' | 'reason'>;
  const ended = (verdict: Suite['verdict'], reason: string): Suite => ({ ...suite, verdict, reason });
  // Equalling the baseline is not enough, since a skill that does nothing does that.
  if (own.verdict === 'inconclusive') return ended('inconclusive', `It ${suite.score}: ${own.missing}.`);
  if (own.verdict !== 'better') return ended('fail', shortfallOf(own.candidate, own.baseline, 'nothing').reason);
  if (own.triggers.some(({ passed, expected }) => passed === false && !expected))
    return ended('fail', 'It loads for requests that it has nothing to do with.');

  const others = [
    ...mirroredSkills(storedSkills(project)),
    ...skillsInPlace(project).filter(({ fields }) => fields),
  ].map((other) => ({
    other,
    arm: armOf(project, other, readTree(other.folder).tree),
    cases: readCases(other.folder, placeOf(project, other)).filter(({ checks }) => checks.length > 0),
  }));
  for (const { other, arm, cases } of others.filter((one) => one.cases.length > 0)) {
    for (const { id, n, candidate, baseline } of await besideOther(lab, options, arm, cases)) {
      suite.candidate = { hits: suite.candidate.hits + candidate, n: suite.candidate.n + n };
      suite.baseline = { hits: suite.baseline.hits + baseline, n: suite.baseline.n + n };
      if (permutationP([{ n, candidate: baseline, baseline: candidate }]) <= ALPHA)
        suite.regressions.push(`${other.name}/${id}`);
    }
  }
  const uncovered = others.filter(({ cases }) => cases.length === 0);
  suite.uncovered = uncovered.map(({ other }) => other.name);
  const words = new Set(wordsOf(options.description));
  const shared = ({ other }: (typeof others)[number]): number =>
    new Set(wordsOf(other.description).filter((word) => words.has(word))).size;
  const nearest = uncovered.filter(({ arm }) => !arm.skills.some(isTypedOnly)).sort((a, b) => shared(b) - shared(a));
  for (const { other, arm } of nearest.slice(0, COLLISIONS_TRIED))
    if (await collides(lab, options, other, arm)) suite.collisions.push(other.name);

  const totals = `${suite.candidate.hits} of ${suite.candidate.n} runs of the whole suite, against ${suite.baseline.hits}`;
  if (suite.regressions.length > 0)
    return ended('fail', `It breaks cases of other skills: ${suite.regressions.join(', ')}.`);
  if (suite.collisions.length > 0)
    return ended('fail', `It loads for requests that belong to ${suite.collisions.join(', ')}.`);
  if (suite.candidate.hits < minRatio * suite.baseline.hits)
    return ended('fail', `It passed ${totals}, which is below the ratio of ${minRatio}.`);
  return ended('pass', `It passed ${totals}, with no regression.`);
}
