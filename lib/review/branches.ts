// Creates, reads and deletes branches without touching the user's working tree, index or HEAD.

import { projectAround } from '../project/find-project.ts';
import { HISTORY_PATH, LOCAL_PATH } from '../project/paths.ts';
import type { Project } from '../project/project.ts';
import { makeFolder, statOf } from '../storage/files.ts';
import { GitHostError } from './git-host.ts';
import {
  askGit,
  branchHead,
  commitAt,
  gitOrThrow,
  identityVariables,
  withRepoLock,
  worktreeWithBranch,
} from './local-git.ts';
import { fetchCommit, removeOutwardLinks, withTempRepo } from './temp-repo.ts';

export { treeAt } from '../library/files/committed-tree.ts';
export { branchHead };

/** The trailer that marks a commit as ours. It holds the commit's tree id, so amending the files invalidates it. */
const TRAILER = 'Atlas-Tree';

interface BranchCommit {
  branch: string;
  /** The new commit's parent. */
  from: string;
  message: string;
  now: Date;
}

/**
 * Commits the files that `edit` writes, and returns the branch's head. If the branch already has the same tree and
 * parent, it is left alone so that its approval still holds.
 */
export async function commitOnBranch(
  project: Project,
  { branch, from, message, now }: BranchCommit,
  edit: (temp: Project) => void | Promise<void>,
): Promise<string> {
  const parent = commitAt(project, from);
  if (!parent) throw new GitHostError(`This repository has no commit ${from}. Fetch it first.`);
  return withTempRepo(project, parent, async (root) => {
    const temp = projectAround(root);
    const leftOut = [LOCAL_PATH, HISTORY_PATH, ...removeOutwardLinks(root)];
    // `skillStore()` picks the store whose folder exists, and git may not hold that folder yet.
    makeFolder(temp.tracked(project.skillStore()));
    await edit(temp);
    gitOrThrow(root, ['add', '-A', '--sparse']);
    const store = temp.skillStore();
    if (statOf(temp.tracked(store))) gitOrThrow(root, ['add', '-A', '--force', '--', store]);
    gitOrThrow(root, ['reset', '-q', parent, '--', ...leftOut], { GIT_LITERAL_PATHSPECS: '1' });
    const tree = gitOrThrow(root, ['write-tree']);

    return withRepoLock(project, () => {
      const head = branchHead(project, branch);
      if (head && describe(project, head, '%T %P') === `${tree} ${parent}`) return head;
      refuseIfCheckedOut(project, branch);
      const paragraphs = ['-m', message, '-m', `${TRAILER}: ${tree}`];
      const identity = identityVariables(project, now);
      const commit = gitOrThrow(root, ['commit-tree', tree, '-p', parent, ...paragraphs], identity);
      fetchCommit(project, root, commit);
      gitOrThrow(project.checkout.root, ['update-ref', `refs/heads/${branch}`, commit, head ?? '']);
      return commit;
    });
  });
}

/** Whether `commitOnBranch` made this commit, on any machine. */
export function isOurCommit(project: Project, commit: string): boolean {
  const [tree, ...lines] = describe(project, commit, '%T%n%B')?.split('\n') ?? [];
  return lines.includes(`${TRAILER}: ${tree}`);
}

export function deleteBranch(project: Project, branch: string): void {
  if (!branchHead(project, branch)) return;
  refuseIfCheckedOut(project, branch);
  gitOrThrow(project.checkout.root, ['update-ref', '-d', `refs/heads/${branch}`]);
}

/** What the branch changed since it left `from`. */
export function diffOfBranch(project: Project, branch: string, from: string): string {
  const plain = ['--no-color', '--no-ext-diff', '--no-textconv', '--src-prefix=a/', '--dst-prefix=b/'];
  const range = `${from}...refs/heads/${branch}`;
  return gitOrThrow(project.checkout.root, ['diff', ...plain, '--end-of-options', range, '--']);
}

function describe(project: Project, commit: string, format: string): string | undefined {
  return askGit(project.checkout.root, ['log', '-1', '--no-show-signature', `--format=${format}`, commit, '--']);
}

function refuseIfCheckedOut(project: Project, branch: string): void {
  const root = worktreeWithBranch(project, branch);
  if (root)
    throw new GitHostError(`${branch} is checked out in ${root}. Switch to another branch there, and try again.`);
}
