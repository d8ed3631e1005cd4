// Proposes a change to a skill: commits it on a branch, and opens or updates its pull request.

import { type LibraryContext, skillAndMirrorChanges } from '../../library/change-library.ts';
import type { Tree } from '../../library/files/tree.ts';
import type { Project } from '../../project/project.ts';
import { branchHead, commitOnBranch, isOurCommit } from '../../review/branches.ts';
import type { GitHost, PullRequest, PullRequestInput } from '../../review/git-host.ts';
import { applyChanges } from '../../storage/changes.ts';

export interface SkillChange {
  name: string;
  branch: string;
  /** The commit that the branch starts from. */
  base: string;
  /** Gives the skill's new files. `checkout` is a temporary copy of the base, never the user's own. */
  filesIn(checkout: Project): Tree;
}

/** The branch's last commit, if a person made it. Committing a change would replace it, so callers refuse. */
export function foreignHead(project: Project, branch: string): string | undefined {
  const head = branchHead(project, branch);
  return head && !isOurCommit(project, head) ? head : undefined;
}

/** Commits only the skill and its mirrors, so that the branch conflicts with no other. */
export async function commitChange(library: LibraryContext, change: SkillChange, message: string): Promise<void> {
  const { name, branch, base, filesIn } = change;
  await commitOnBranch(library.project, { branch, from: base, message, now: library.now }, (checkout) =>
    applyChanges(skillAndMirrorChanges({ ...library, project: checkout }, name, filesIn(checkout))),
  );
}

export async function proposeChange(
  library: LibraryContext,
  gitHost: GitHost,
  change: SkillChange,
  request: Omit<PullRequestInput, 'branch'>,
  message = request.title,
): Promise<PullRequest> {
  await commitChange(library, change, message);
  return gitHost.propose({ ...request, branch: change.branch });
}
