// Stage 6: opens a candidate's pull request, merges it once signed off, and waits out its survival period.

import { changeLibrary } from '../../library/change-library.ts';
import { readDecisions } from '../../library/decisions.ts';
import { contentId } from '../../library/files/tree.ts';
import { isLive, skillOfTree } from '../../library/skill.ts';
import { postNotice } from '../../remedies/inbox.ts';
import { branchHead, isOurCommit, treeAt } from '../../review/branches.ts';
import { type PullRequest, SIGN_OFF_PHRASE } from '../../review/git-host.ts';
import { plural } from '../../util/text.ts';
import { type JobDone, type JobStopped, libraryOf, waitFor } from '../loop/loop.ts';
import { gateResultsOf } from './audit-trail.ts';
import { type CandidateRun, DiscoveryCandidate, signOffsOf } from './candidate.ts';
import {
  commitSkill,
  ownPull,
  PULL_LABELS,
  promotedTree,
  pullRequestFor,
  signerOf,
  tidyBranch,
  whyNoReviewer,
} from './pull-request.ts';
import { retireCandidate } from './retire.ts';
import { type CandidateEnding, type CandidateStep, STEP_RESULTS } from './step-results.ts';

export async function openPull(run: CandidateRun): CandidateStep<'pull'> {
  const [{ pool, candidate }, gitHost, isAlone] = [run, run.gitHost(), mayMergeUnaided(run)];
  const request = pullRequestFor(candidate, isAlone);
  // A pull request opened just before a kill keeps its commit, since somebody may have approved, merged or closed it.
  if (!(await ownPull(pool.project, gitHost, candidate)))
    await commitSkill(run, await promotedTree(candidate), request.title);
  return { result: 'passed', data: { ...(await gitHost.propose(request)), isAlone } };
}

export async function mergePull(run: CandidateRun): CandidateStep<'merge'> {
  const [{ candidate }, gitHost, { project, now }] = [run, run.gitHost(), libraryOf(run.pool)];
  const { label, branch, log } = candidate;
  const pull = await gitHost.find(branch);
  if (!pull || pull.state === 'closed')
    return retireCandidate(run, { outcome: 'closed', reason: 'Its pull request was closed without a merge.' });
  const by = (await signerOf(run, pull)) ?? null;
  // The loop merges unaided only a pull request that asked for no sign-off, at the commit that passed the gates.
  const opened = log.requireResult('pull', STEP_RESULTS.pull);
  const isAlone =
    !by && opened.isAlone && mayMergeUnaided(run) && pull.head === opened.head && isOurCommit(project, pull.head);
  if (pull.state === 'open' && !by && !isAlone) {
    if (opened.isAlone) await askAfterAll(run, pull);
    return awaitSignOff(run, pull);
  }

  const commit = await gitHost.merge(pull);
  await gitHost.tag(`skill/${label}`, commit, `The skill ${label}`);
  tidyBranch(project, branch, pull.head);
  const unsigned = isAlone ? 'merged by the loop itself' : 'merged by hand, with no sign-off';
  await logPromotion(run, by ? `signed off by ${by}` : unsigned);
  if (isAlone) {
    const score = gateResultsOf(candidate).regression?.score;
    const undo = `\`atlas skill-discovery-loop --abandon ${label}\` rolls it back`;
    postNotice(project, `The discovery loop merged the skill ${label} by itself. It ${score}; ${undo}.`, now);
  }
  return { result: 'passed', data: { commit, by } };
}

export async function awaitSurvival(run: CandidateRun): Promise<JobDone<CandidateEnding> | JobStopped> {
  const { project, now } = libraryOf(run.pool);
  const { label, log } = run.candidate;
  const mergedAt = log.passed('merge')?.at ?? '';
  const isUndone = readDecisions(project).some(
    ({ skill, action, at }) => skill === label && at >= mergedAt && (action === 'rollback' || action === 'deprecate'),
  );
  const onBase = treeAt(project, await run.gitHost().base(), `${project.skillStore()}/${label}`);
  if (isUndone || !isLive(skillOfTree(label, onBase)))
    return retireCandidate(run, { outcome: 'rolled-back', reason: 'It was taken out after its merge.' });
  const { survival_days: days } = run.settings.hitl;
  if (run.candidate.daysSince('merge', now) < days)
    return waitFor('waiting', `It is merged, and has ${plural(days, 'day')} to survive.`);
  const reason = `It went ${plural(days, 'day')} without a rollback.`;
  return { result: 'done', data: { outcome: 'survived', reason } };
}

function mayMergeUnaided({ pool, settings }: CandidateRun): boolean {
  return signOffsOf(DiscoveryCandidate.all(pool.project, pool.clock)) >= settings.hitl.required_signoffs;
}

/** Asks for a sign-off after all, as more are required or a commit was added. The days to go stale start again. */
async function askAfterAll({ pool, candidate, gitHost }: CandidateRun, pull: PullRequest): Promise<void> {
  // Rewriting the description also pushes, so a branch with a reviewer's commit only gets the label.
  if (pull.head === branchHead(pool.project, pull.branch)) await gitHost().propose(pullRequestFor(candidate, false));
  else await gitHost().label(pull, PULL_LABELS.required);
  candidate.record('pull', 'ask for a sign-off', pull);
}

async function awaitSignOff(run: CandidateRun, pull: PullRequest): CandidateStep<'merge'> {
  const { candidate, settings } = run;
  const { stale_days: days, approvers } = settings.hitl;
  if (candidate.daysSince('pull', run.pool.clock()) >= days)
    return retireCandidate(run, { outcome: 'stale', reason: `Nobody signed it off in ${plural(days, 'day')}.` });
  const obstacle = await whyNoReviewer(run.gitHost(), settings);
  const atTerminal = `run \`atlas skill-discovery-loop --approve ${candidate.label}\` at a terminal`;
  const onGitHost = `at ${pull.url}, ${approvers.join(' or ')} has to approve its current commit with the words \`${SIGN_OFF_PHRASE}\``;
  const how = obstacle ? `${atTerminal}, since ${obstacle}` : pull.url ? onGitHost : atTerminal;
  return waitFor('unsafe', `It waits for a sign-off: ${how}.`);
}

function logPromotion({ pool, candidate }: CandidateRun, how: string): Promise<unknown> {
  const { label, iteration } = candidate;
  const reason = `Discovery ${iteration}: ${how}.`;
  return changeLibrary(libraryOf(pool), async () => {
    if (readDecisions(pool.project).some((made) => made.skill === label && made.reason === reason)) return [];
    const tree = await promotedTree(candidate);
    const [to, score] = [skillOfTree(label, tree).status, gateResultsOf(candidate).regression?.score];
    return [{ decision: { skill: label, action: 'promote', reason, to, content: contentId(tree), score } }];
  });
}
