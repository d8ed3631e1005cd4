// Stage 2: drafts a new skill and its cases for a gap. It never changes an existing skill.

import { draftCases } from '../../evals/cases/draft.ts';
import { NO_SKILL_ARM } from '../../evals/compare-arms.ts';
import { HaltError } from '../../evals/halt.ts';
import { withPrints } from '../../evals/probe-copy.ts';
import type { RunPool } from '../../evals/run-pool.ts';
import { mirroredSkills } from '../../library/mirrors/sync.ts';
import { requireFreeName } from '../../library/proposals.ts';
import { skillOfTree, storedSkills } from '../../library/skill.ts';
import { UserError } from '../../util/errors.ts';
import { shortHash } from '../../util/hash.ts';
import { askForDraft, hasScripts, type SkillDraft, toolTestFailure } from '../drafts/draft.ts';
import { writeCases } from '../drafts/write-cases.ts';
import type { JobDone, StepFailed, StepPassed } from '../loop/loop.ts';
import type { LoggedAttempt } from '../loop/work-log.ts';
import { type CandidateRun, DiscoveryCandidate } from './candidate.ts';
import { cannotRun, endingWithoutSkill, probeGap } from './check-cases.ts';
import { retireCandidate } from './retire.ts';
import type { DiscoverySettings } from './settings.ts';
import type { CandidateEnding, DraftedCandidate } from './step-results.ts';

export const DRAFT_APPROACHES = [
  'the plainest skill that the evidence supports',
  'mending what was wrong with the last draft',
];
const SKILLS_SHOWN = 30;

function checkedAutoName(pool: RunPool, { naming }: DiscoverySettings, typed: string): string {
  const stem = typed.startsWith(naming.prefix) ? typed.slice(naming.prefix.length) : typed;
  const name = naming.prefix + stem;
  const reserved = naming.reserved_words.find((word) => `-${stem}-`.includes(`-${word.toLowerCase()}-`));
  if (reserved) throw new UserError(`Its name holds the reserved word "${reserved}".`);
  requireFreeName(pool.project, name);
  // Candidates count too, since a merged skill may not have been pulled into this checkout yet.
  const others = DiscoveryCandidate.all(pool.project, pool.clock);
  if (others.some((other) => other.name === name && (!other.ending || other.merged)))
    throw new UserError(`Another candidate is named ${name}.`);
  return name;
}

/** What the drafter is told: the gap, what can be built on, and why earlier tries at it failed. */
function drafterInputFor({ pool, candidate, settings }: CandidateRun, failures: readonly LoggedAttempt[]) {
  const { gap } = candidate.origin;
  const earlier = candidate.triesAtGap(pool).filter(({ ending }) => ending);
  return {
    artifact: 'Skill',
    evidence: { problem: gap.topic, why: gap.why, ...gap.evidence },
    nameMayNotHold: settings.naming.reserved_words,
    skillsToBuildOnAndNotRepeat: mirroredSkills(storedSkills(pool.project))
      .slice(0, SKILLS_SHOWN)
      .map(({ name, description }) => ({ name, description })),
    failureReports: earlier.slice(-3).map(({ ending, drafted }) => ({
      outcome: ending?.outcome,
      reason: ending?.reason,
      instructions: drafted?.draft.instructions,
    })),
    failedDrafts: failures.map(({ error }) => error),
  };
}

export async function draftSkill(
  run: CandidateRun,
  approach: string,
  failures: readonly LoggedAttempt[],
): Promise<StepPassed<DraftedCandidate> | StepFailed | JobDone<CandidateEnding>> {
  const { pool, candidate, settings } = run;
  const probe = await probeGap(run);
  if (probe.problem) return retireCandidate(run, cannotRun(run, probe.problem));
  const { rubric: derived } = candidate.origin.gap;
  const rubric = derived && { ...derived, checks: withPrints(derived.checks, probe) };
  const brief = drafterInputFor(run, failures);
  const casesError = failures.findLast(({ action }) => action === 'cases')?.error;
  const cases = rubric && (await writeCases(pool, [candidate.log.id], brief.evidence, rubric, casesError));
  if (cases?.objection)
    return { result: 'failed', action: 'cases', error: `Its cases could not be written: ${cases.objection}.` };
  const { development = [], heldOut = [] } = cases?.answer ?? {};
  const unmeasurable = rubric && (await endingWithoutSkill(run, development, probe));
  if (unmeasurable) return retireCandidate(run, unmeasurable);
  const shown = development.map(({ prompt, checks }) => ({ prompt, checks }));
  const { answer, objection } = await askForDraft(pool, [candidate.log.id], approach, { ...brief, cases: shown });
  if (!answer) return { result: 'failed', error: `The drafter failed: ${objection}.` };

  const action = `draft ${shortHash(JSON.stringify(answer))}`;
  try {
    const draft: SkillDraft = { ...answer, name: checkedAutoName(pool, settings, answer.name) };
    const drafted: DraftedCandidate = { draft, development, heldOut, checksFrom: rubric ? 'evidence' : 'model' };
    const tree = candidate.tree(drafted);
    const untested = hasScripts(draft) && (await toolTestFailure(pool, draft.name, tree, draft.test));
    if (untested) return { result: 'failed', action, error: untested };
    if (rubric) return { result: 'passed', action, data: drafted };
    const [skill, arm] = [skillOfTree(draft.name, tree), { skills: [{ name: draft.name, tree }] }];
    const subject = { skill, tree, arm, baseline: NO_SKILL_ARM, hidden: [], place: draft.name };
    const written = await draftCases(pool, subject, []);
    const numbered = written.cases.map((one, at) => ({ ...one, id: `${one.id}-${at + 1}` }));
    // These cases are written from the draft, so they can only be tried after it.
    const ending = await endingWithoutSkill(run, numbered, probe);
    if (ending) return await retireCandidate(run, ending);
    return { result: 'passed', action, data: { ...drafted, heldOut: numbered } };
  } catch (error) {
    if (!(error instanceof UserError) || error instanceof HaltError) throw error;
    return { result: 'failed', action, error: error.message };
  }
}
