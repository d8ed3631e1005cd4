// Commits a change to a skill on the branch that its pull request is made from.

import { type LibraryContext, skillAndMirrorChanges } from '../../library/change-library.ts';
import type { Tree } from '../../library/files/tree.ts';
import type { Project } from '../../project/project.ts';
import { branchHead, commitOnBranch, isOurCommit } from '../../review/branches.ts';
import { applyChanges } from '../../storage/changes.ts';

interface SkillChange {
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
