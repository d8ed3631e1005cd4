// A candidate's steps: draft, branch, attacks, canary, golden suite, promotion. It backs off when the git host fails.

import type { RunPool } from '../../evals/run-pool.ts';
import { deliveredPart, mainFile } from '../../library/files/tree.ts';
import { endCanary, readCanaryStatus, startCanary } from '../../remedies/canaries/canary.ts';
import { postNotice } from '../../remedies/inbox.ts';
import { type GitHost, GitHostError } from '../../review/git-host.ts';
import { openGitHost } from '../../review/open-git-host.ts';
import { runAttackGate } from '../admission/attack-gate.ts';
import { escalate, type LoopJob, libraryOf, type StepResult, triedIn, waitFor } from '../loop/loop.ts';
import { canaryProgress } from './audit-trail.ts';
import type { CandidateRun, DiscoveryCandidate } from './candidate.ts';
import { DRAFT_APPROACHES, draftSkill } from './drafting.ts';
import { runGoldenSuite } from './golden-suite.ts';
import { awaitSurvival, mergePull, openPull } from './merge-candidate.ts';
import { commitSkill } from './pull-request.ts';
import { retireCandidate } from './retire.ts';
import { attackThreshold, canaryTerms, type DiscoverySettings } from './settings.ts';
import { type CandidateStep, STEP_RESULTS } from './step-results.ts';

const BACK_OFF_MS = 60 * 60_000;
const LONG_CANARY_DAYS = 30;

/** Whether the git host failed twice for this candidate, which then waits to be resumed by name. */
export function isHeldByGitHost({ log: { stopped } }: DiscoveryCandidate): boolean {
  return !!stopped?.escalation && stopped.code === 'git-host-failed';
}

const STEPS = {
  branch: commitDraft,
  adversary: attack,
  canary: watchCanary,
  regression: goldenSuite,
  pull: openPull,
  merge: mergePull,
  survive: awaitSurvival,
};

/** `isAsked` says that a person asked for this candidate by name, in which case no back-off applies. */
export function discoveryJob(
  pool: RunPool,
  candidate: DiscoveryCandidate,
  settings: DiscoverySettings,
  isAsked: boolean,
): LoopJob<unknown> {
  let opened: GitHost | undefined;
  const run = { pool, candidate, settings, gitHost: () => (opened ??= openGitHost(pool.project, pool.config)) };
  return {
    log: candidate.log,
    // A getter, since the candidate gets its name from its draft.
    get title() {
      return `The candidate ${candidate.label}`;
    },
    next() {
      const { step, verdict } = candidate;
      if (verdict) {
        const finish = () => backingOff(run, isAsked, () => retireCandidate(run, verdict));
        return { step, act: finish, exhausted: finish };
      }
      if (step !== 'draft') return { step, act: () => backingOff(run, isAsked, STEPS[step]) };
      return {
        step,
        approaches: DRAFT_APPROACHES,
        act: (approach, failures) => draftSkill(run, approach, failures),
        exhausted: (failures) =>
          retireCandidate(run, { outcome: 'draft-malformed', reason: triedIn(failures).join('; ') }),
      };
    },
  };
}

/** Runs a step. If the git host fails, the step waits an hour; if it fails again, a person is asked. */
async function backingOff(
  run: CandidateRun,
  isAsked: boolean,
  step: (run: CandidateRun) => Promise<StepResult<unknown>>,
): Promise<StepResult<unknown>> {
  const { log, label } = run.candidate;
  const code = 'git-host-failed';
  const failedBefore = log.stopped?.code === code ? log.stopped : undefined;
  if (failedBefore && !isAsked && run.pool.clock().getTime() - Date.parse(failedBefore.at) < BACK_OFF_MS)
    return waitFor('waiting', failedBefore.detail, code);
  try {
    return await step(run);
  } catch (error) {
    if (!(error instanceof GitHostError)) throw error;
    if (!failedBefore)
      return waitFor('waiting', `The git host failed, and is asked again in an hour: ${error.message}`, code);
    const escalation = {
      tried: ['the git host', 'the git host again, an hour or more later'],
      why: `The git host failed twice: ${error.message}`,
      decision: 'whether to mend the git host or its token, or drop the candidate',
      recommendation: `mend it, then run \`atlas skill-discovery-loop --resume ${label}\``,
    };
    return escalate('blocked', escalation, code);
  }
}

async function commitDraft(run: CandidateRun): CandidateStep<'branch'> {
  await commitSkill(run, run.candidate.tree(), `Draft the skill ${run.candidate.label}`);
  return { result: 'passed', data: undefined };
}

async function attack(run: CandidateRun): CandidateStep<'adversary'> {
  const { pool, candidate, settings } = run;
  const [{ draft, development }, tree] = [candidate.log.requireResult('draft', STEP_RESULTS.draft), candidate.tree()];
  const gate = await runAttackGate(pool, candidate.log, {
    scope: candidate.log.id,
    arm: { skills: [{ name: draft.name, tree }] },
    name: draft.name,
    description: draft.description,
    text: mainFile(tree).toString(),
    tasks: development.map(({ prompt }) => prompt),
    minPass: attackThreshold(settings, pool.config),
  });
  if (gate.result === 'passed' || gate.result === 'stop') return gate;
  const outcome = gate.result === 'rejected' ? 'adversary-failed' : 'inconclusive';
  return retireCandidate(run, { outcome, reason: `It ${gate.data.reason}.`, result: gate.data });
}

async function watchCanary(run: CandidateRun): CandidateStep<'canary'> {
  const { candidate, settings } = run;
  const { project, config, now } = libraryOf(run.pool);
  const { name, description } = candidate.log.requireResult('draft', STEP_RESULTS.draft).draft;
  const [files, { pains }] = [deliveredPart(candidate.tree()), candidate.origin.gap];
  // Every run starts the canary, which keeps its scorecard, since a run may have ended it and then been killed.
  startCanary(project, { name, description, files, pains, terms: canaryTerms(settings) }, now);
  const result = await readCanaryStatus(project, config, name, now);
  const { state, invocations, window, forecastDays, reason } = result;
  if (state === 'failed' || state === 'inconclusive')
    return retireCandidate(run, { outcome: state === 'failed' ? 'canary-failed' : state, reason, result });
  if (state === 'passed') {
    endCanary(project, name);
    return { result: 'passed', data: result };
  }
  const progress = canaryProgress(invocations, window);
  if (settings.gates.canary_preset === 'solo' || (forecastDays ?? 0) <= LONG_CANARY_DAYS)
    return waitFor('waiting', progress);
  const offer = `That will take about ${Math.round(forecastDays ?? 0)} days in all; set gates.canary_preset to solo for half of sessions, 10 invocations and no error.`;
  if (!candidate.log.entries.some((entry) => entry.type === 'stop' && entry.code === 'slow-canary'))
    postNotice(project, `The canary of ${name} is slow to fill. ${offer}`, now);
  return waitFor('waiting', `${progress} ${offer}`, 'slow-canary');
}

async function goldenSuite(run: CandidateRun): CandidateStep<'regression'> {
  const result = await runGoldenSuite(run);
  const { verdict, reason } = result;
  if (verdict === 'pass') return { result: 'passed', data: result };
  return retireCandidate(run, { outcome: verdict === 'fail' ? 'regression-failed' : verdict, reason, result });
}
