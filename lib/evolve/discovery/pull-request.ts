// A candidate's branch and pull request, and who may sign it off.

import type { Tree } from '../../library/files/tree.ts';
import { requireFreeName } from '../../library/proposals.ts';
import { type ApprovalRequest, isApproved } from '../../project/approvals.ts';
import type { Project } from '../../project/project.ts';
import { branchHead, deleteBranch, isOurCommit } from '../../review/branches.ts';
import { type GitHost, type PullRequest, type PullRequestInput, SIGN_OFF_PHRASE } from '../../review/git-host.ts';
import { worktreeWithBranch } from '../../review/local-git.ts';
import { UserError } from '../../util/errors.ts';
import { admitSkill } from '../admission/admit-skill.ts';
import { commitChange, foreignHead } from '../admission/commit-change.ts';
import { libraryOf } from '../loop/loop.ts';
import { auditTrailOf, gateResultsOf } from './audit-trail.ts';
import type { CandidateRun, DiscoveryCandidate } from './candidate.ts';
import type { DiscoverySettings } from './settings.ts';

export const PULL_LABELS = { required: 'auto-skill-hitl-required', stale: 'auto-skill-stale' };

/** Commits the candidate's skill on its branch. Throws if a person has committed there. */
export async function commitSkill(
  { pool, candidate, gitHost }: CandidateRun,
  tree: Tree,
  message: string,
): Promise<void> {
  const { branch, label: name } = candidate;
  if (foreignHead(pool.project, branch))
    throw new UserError(`${branch} holds a commit that has passed no gate. Rename or delete that branch.`);
  const filesIn = (checkout: Project): Tree => {
    requireFreeName(checkout, name);
    return tree;
  };
  await commitChange(libraryOf(pool), { name, branch, base: await gitHost().base(), filesIn }, message);
}

/** Deletes the local branch, unless it is checked out or a person's unmerged commit would be lost. */
export function tidyBranch(project: Project, branch: string, mergedHead?: string): void {
  const head = branchHead(project, branch);
  if (head && (head === mergedHead || isOurCommit(project, head)) && !worktreeWithBranch(project, branch))
    deleteBranch(project, branch);
}

/** Finds this candidate's pull request, even one that was never logged, but not an earlier namesake's. */
export async function ownPull(
  project: Project,
  gitHost: GitHost,
  { branch, log }: DiscoveryCandidate,
): Promise<PullRequest | undefined> {
  const pull = await gitHost.find(branch);
  return log.passed('pull') || pull?.head === branchHead(project, branch) ? pull : undefined;
}

export function promotedTree(candidate: DiscoveryCandidate): Promise<Tree> {
  const { gap } = candidate.origin;
  const entry = {
    problem: `A gap seen in ${gap.evidence.sessions} of ${gap.evidence.of} sessions.`,
    cause: 'No skill covered it.',
    change: 'Drafted by the discovery loop.',
    validationPrompt: candidate.drafted?.heldOut[0]?.prompt ?? 'None',
    result: `It passed the attacks and the canary, and ${gateResultsOf(candidate).regression?.score}.`,
  };
  // The changelog is dated by the day that the gate was passed, so that a second try gives the same commit.
  const passedAt = new Date(candidate.log.passed('regression')?.at ?? '');
  return admitSkill(candidate.label, candidate.tree(), entry, passedAt);
}

export function pullRequestFor(candidate: DiscoveryCandidate, isAlone: boolean): PullRequestInput {
  const ask = isAlone
    ? 'The loop has earned its sign-offs in this repository, and merges this by itself.'
    : `To sign it off, approve its current commit with a review that holds the words \`${SIGN_OFF_PHRASE}\`.`;
  return {
    branch: candidate.branch,
    title: `Add the skill ${candidate.label}`,
    body: `The skill discovery loop proposes a new skill. ${ask}\n\n${auditTrailOf(candidate)}`,
    labels: isAlone ? [] : [PULL_LABELS.required],
  };
}

/** Why no review on the git host can count as a sign-off. Undefined if one can, and under plain git. */
export async function whyNoReviewer(gitHost: GitHost, { hitl }: DiscoverySettings): Promise<string | undefined> {
  const { approvers } = hitl;
  if (gitHost.kind === 'git') return undefined;
  if (approvers.length === 0) return 'hitl.approvers names nobody, so no review counts';
  const account = (await gitHost.account())?.toLowerCase();
  const isOnlyOne = approvers.every((approver) => approver.toLowerCase() === account);
  return isOnlyOne
    ? "the token belongs to the only approver, and a git host forbids approving one's own pull request"
    : undefined;
}

/** The approval for a sign-off. It is never filed, so only the phrase at a terminal grants it, not `/atlas approve`. */
export function signOffRequest({ label }: DiscoveryCandidate, { head }: Pick<PullRequest, 'head'>): ApprovalRequest {
  return { kind: 'sign-off', summary: label, content: head };
}

export async function signerOf(run: CandidateRun, pull: PullRequest): Promise<string | undefined> {
  if (isApproved(run.pool.project, signOffRequest(run.candidate, pull))) return 'the terminal';
  return run.gitHost().signedOffBy(pull, run.settings.hitl.approvers);
}
