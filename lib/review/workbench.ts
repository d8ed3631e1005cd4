// Branches that are made and read without touching the user's working tree, index or HEAD.

import { projectAround } from '../project/find-project.ts';
import { HISTORY_PATH, LOCAL_PATH } from '../project/paths.ts';
import type { Project } from '../project/project.ts';
import { makeFolder, statOf } from '../storage/files.ts';
import { bringHome, onBench, removeOutwardLinks } from './bench.ts';
import { ForgeError } from './forge.ts';
import { askGit, branchHead, checkoutOf, commitAt, git, identityOf, inTurn } from './repository.ts';

export { treeAt } from '../library/files/committed-tree.ts';
export { branchHead };

/** It names the commit's own tree, so it stops being true when somebody amends the commit. */
const TRAILER = 'Atlas-Tree';

export interface BranchCommit {
  branch: string;
  /** The commit that becomes its parent. */
  from: string;
  message: string;
  now: Date;
}

/** Gives the branch's head. A branch that already has this tree on this parent stays, and so does its approval. */
export async function commitOnBranch(
  project: Project,
  { branch, from, message, now }: BranchCommit,
  edit: (bench: Project) => void | Promise<void>,
): Promise<string> {
  const parent = commitAt(project, from);
  if (!parent) throw new ForgeError(`This repository has no commit ${from}. Fetch it first.`);
  return onBench(project, parent, async (root) => {
    const bench = projectAround(root);
    const leftOut = [LOCAL_PATH, HISTORY_PATH, ...removeOutwardLinks(root)];
    // Which store is in use depends on a folder that git may not hold yet.
    makeFolder(bench.tracked(project.skillStore()));
    await edit(bench);
    git(root, ['add', '-A', '--sparse']);
    const store = bench.skillStore();
    if (statOf(bench.tracked(store))) git(root, ['add', '-A', '--force', '--', store]);
    git(root, ['reset', '-q', parent, '--', ...leftOut], { GIT_LITERAL_PATHSPECS: '1' });
    const tree = git(root, ['write-tree']);

    return inTurn(project, () => {
      const head = branchHead(project, branch);
      if (head && describe(project, head, '%T %P') === `${tree} ${parent}`) return head;
      refuseIfCheckedOut(project, branch);
      const paragraphs = ['-m', message, '-m', `${TRAILER}: ${tree}`];
      const commit = git(root, ['commit-tree', tree, '-p', parent, ...paragraphs], identityOf(project, now));
      bringHome(project, root, commit);
      git(project.checkout.root, ['update-ref', `refs/heads/${branch}`, commit, head ?? '']);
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
  git(project.checkout.root, ['update-ref', '-d', `refs/heads/${branch}`]);
}

/** What the branch changed since it left `from`. */
export function diffOfBranch(project: Project, branch: string, from: string): string {
  const plain = ['--no-color', '--no-ext-diff', '--no-textconv', '--src-prefix=a/', '--dst-prefix=b/'];
  return git(project.checkout.root, ['diff', ...plain, '--end-of-options', `${from}...refs/heads/${branch}`, '--']);
}

function describe(project: Project, commit: string, format: string): string | undefined {
  return askGit(project.checkout.root, ['log', '-1', '--no-show-signature', `--format=${format}`, commit, '--']);
}

function refuseIfCheckedOut(project: Project, branch: string): void {
  const root = checkoutOf(project, branch);
  if (root) throw new ForgeError(`${branch} is checked out in ${root}. Switch to another branch there, and try again.`);
}
