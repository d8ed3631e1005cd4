// Stage 6: the branch, the pull request, and who may have it merged.

import { type Library, skillAndMirrorChanges } from '../../library/change.ts';
import type { Tree } from '../../library/files/tree.ts';
import { scopeGate } from '../../library/gates.ts';
import { withStatus } from '../../library/lifecycle.ts';
import { requireFreeName } from '../../library/proposals.ts';
import { skillOfTree } from '../../library/skill.ts';
import { isApproved, type Request } from '../../project/approvals.ts';
import type { Project } from '../../project/project.ts';
import { type Forge, type Proposal, type Pull, SIGN_OFF_PHRASE } from '../../review/forge.ts';
import { checkoutOf } from '../../review/repository.ts';
import { branchHead, commitOnBranch, deleteBranch, isOurCommit } from '../../review/workbench.ts';
import { applyChanges } from '../../storage/changes.ts';
import { UserError } from '../../util/errors.ts';
import type { Candidate } from './candidate.ts';
import type { LoopSettings } from './settings.ts';
import { resultsOf, trailOf } from './trail.ts';

export const LABELS = { required: 'auto-skill-hitl-required', stale: 'auto-skill-stale' };

/** The skill and its mirrors alone, so that the branch conflicts with nothing. */
export async function commitCandidate(
  library: Library,
  forge: Forge,
  candidate: Candidate,
  tree: Tree,
  message: string,
): Promise<string> {
  const { project, now } = library;
  const { branch } = candidate;
  const head = branchHead(project, branch);
  if (head && !isOurCommit(project, head))
    throw new UserError(`${branch} holds a commit that has passed no gate. Rename or delete that branch.`);
  return commitOnBranch(project, { branch, from: await forge.base(), message, now }, (bench) => {
    requireFreeName(bench, candidate.label);
    applyChanges(skillAndMirrorChanges({ ...library, project: bench }, candidate.label, tree));
  });
}

/** It stays while it is checked out, and where a person's commit would be lost with it. */
export function tidyBranch(project: Project, branch: string, mergedHead?: string): void {
  const head = branchHead(project, branch);
  if (head && (head === mergedHead || isOurCommit(project, head)) && !checkoutOf(project, branch))
    deleteBranch(project, branch);
}

/** Even one that was never logged, but not that of an earlier candidate of the same name. */
export async function ownPull(project: Project, forge: Forge, { branch, log }: Candidate): Promise<Pull | undefined> {
  const pull = await forge.find(branch);
  return log.passed('pull') || pull?.head === branchHead(project, branch) ? pull : undefined;
}

export function promotedTree(candidate: Candidate): Promise<Tree> {
  const [tree, { gap }] = [candidate.tree(), candidate.origin];
  const skill = skillOfTree(candidate.label, tree);
  const entry = {
    problem: `A gap seen in ${gap.evidence.sessions} of ${gap.evidence.of} sessions.`,
    cause: 'No skill covered it.',
    change: 'Drafted by the discovery loop.',
    validationPrompt: candidate.drafted?.heldOut[0]?.prompt ?? 'None',
    result: `It passed the attacks and the canary, and ${resultsOf(candidate).regression?.score}.`,
  };
  // The day on which it passed, so that a second try gives the same commit.
  const passedAt = new Date(candidate.log.passed('regression')?.at ?? '');
  return withStatus(skill, tree, scopeGate(skill).passed ? 'verified' : 'experimental', entry, passedAt);
}

export function proposalOf(candidate: Candidate, isAlone: boolean): Proposal {
  const ask = isAlone
    ? 'The loop has earned its sign-offs in this repository, and merges this by itself.'
    : `To sign it off, approve its current commit with a review that holds the words \`${SIGN_OFF_PHRASE}\`.`;
  return {
    branch: candidate.branch,
    title: `Add the skill ${candidate.label}`,
    body: `The skill discovery loop proposes a new skill. ${ask}\n\n${trailOf(candidate)}`,
    labels: isAlone ? [] : [LABELS.required],
  };
}

/** Why no review on the forge can sign off, if none can. */
export async function whyNoReviewer(forge: Forge, { hitl: { approvers } }: LoopSettings): Promise<string | undefined> {
  if (forge.kind === 'git') return undefined;
  if (approvers.length === 0) return 'hitl.approvers names nobody, so no review counts';
  const account = (await forge.account())?.toLowerCase();
  const isOnlyOne = approvers.every((approver) => approver.toLowerCase() === account);
  return isOnlyOne
    ? "the token belongs to the only approver, and a forge forbids approving one's own pull request"
    : undefined;
}

/** It is never filed, so `/atlas approve` cannot grant it: only the phrase, typed at a terminal. */
export function signOffRequest({ label }: Candidate, { head }: Pick<Pull, 'head'>): Request {
  return { kind: 'sign-off', summary: label, content: head };
}

export async function signerOf(
  project: Project,
  forge: Forge,
  settings: LoopSettings,
  candidate: Candidate,
  pull: Pull,
): Promise<string | undefined> {
  return isApproved(project, signOffRequest(candidate, pull))
    ? 'the terminal'
    : forge.signedOffBy(pull, settings.hitl.approvers);
}
