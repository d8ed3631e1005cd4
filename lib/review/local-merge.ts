// Merges into a local branch. The merge is made in a temporary repository, so the user never sees a half-done one.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { allCheckoutRoots, checkoutAt } from '../project/checkout.ts';
import type { Project } from '../project/project.ts';
import { readText } from '../storage/files.ts';
import { errorMessage } from '../util/errors.ts';
import { GitHostError, type PullRequest } from './git-host.ts';
import { askGit, gitOrThrow, identityVariables, isAncestor, requiredHead, worktreeWithBranch } from './local-git.ts';
import { fetchCommit, withTempRepo } from './temp-repo.ts';

const UNFINISHED = {
  MERGE_HEAD: 'merge',
  CHERRY_PICK_HEAD: 'cherry-pick',
  REVERT_HEAD: 'revert',
  'rebase-merge': 'rebase',
  'rebase-apply': 'rebase',
};

/** Finds the commit that merged `head` into the base branch. Undefined if it was not merged. */
export function findMergeCommit(project: Project, head: string, base: string): string | undefined {
  const tip = `refs/heads/${base}`;
  if (!isAncestor(project, head, tip)) return findSquashCommit(project, head, tip);
  const list = (...flags: string[]): string[] =>
    gitOrThrow(project.checkout.root, ['rev-list', ...flags, `${head}..${tip}`]).split('\n');
  const descendants = new Set(list('--ancestry-path'));
  const oldest = list('--first-parent', '--parents').findLast((line) => descendants.has(line.split(' ')[0] ?? ''));
  const [commit, firstParent] = oldest?.split(' ') ?? [];
  return commit && firstParent !== head ? commit : head;
}

/** Whether `tip` has taken in the work of `head`, by a merge, a squash or a rebase. */
export function isMergedInto(project: Project, head: string, tip: string): boolean {
  return isAncestor(project, head, tip) || findSquashCommit(project, head, tip) !== undefined;
}

/**
 * Finds the first commit on the base whose files match the branch's changed files. This detects a squash, a rebase or a
 * cherry-pick, which leave no ancestry.
 */
function findSquashCommit({ checkout: { root } }: Project, head: string, tip: string): string | undefined {
  const fork = askGit(root, ['merge-base', head, tip]);
  const literally = (...args: string[]): string => gitOrThrow(root, args, { GIT_LITERAL_PATHSPECS: '1' });
  const differing = (...args: string[]): string[] =>
    literally('diff-tree', '-r', '-z', '--name-only', ...args).match(/[^\0]+/g) ?? [];
  const paths = fork ? differing(fork, head) : [];
  if (paths.length === 0) return undefined;
  const touching = literally('rev-list', '--first-parent', '--reverse', `${fork}..${tip}`, '--', ...paths);
  return touching.match(/.+/g)?.find((commit) => differing(commit, head, '--', ...paths).length === 0);
}

export async function mergeLocally(project: Project, pull: PullRequest, base: string, title: string): Promise<string> {
  const checkedOut = worktreeWithBranch(project, base);
  refuseIfBusy(project, base, checkedOut);
  const before = requiredHead(project, base);
  const merged = await withTempRepo(project, before, (root) => {
    const message = ['-m', `Merge ${pull.branch}`, '-m', title];
    const flags = ['-q', '--no-ff', '--no-edit', '--no-gpg-sign'];
    try {
      gitOrThrow(root, ['merge', ...flags, ...message, pull.head], identityVariables(project));
    } catch (error) {
      const paths = askGit(root, ['diff', '--name-only', '--diff-filter=U'])?.replaceAll('\n', ', ');
      if (!paths) throw error;
      throw new GitHostError(`${pull.branch} conflicts with ${base} in ${paths}. Merge it by hand, or draft it again.`);
    }
    const commit = gitOrThrow(root, ['rev-parse', 'HEAD']);
    fetchCommit(project, root, commit);
    return commit;
  });
  if (checkedOut) fastForward(checkedOut, merged, pull.branch);
  else gitOrThrow(project.checkout.root, ['update-ref', `refs/heads/${base}`, merged, before]);
  return merged;
}

/** Fast-forwards a checkout. Git keeps uncommitted work, and refuses if any of it would be overwritten. */
function fastForward(root: string, commit: string, branch: string): void {
  try {
    gitOrThrow(root, ['merge', '-q', '--ff-only', '--no-autostash', '--no-overwrite-ignore', commit]);
  } catch (error) {
    const next = 'Commit or move the uncommitted work that is in its way, and try again.';
    throw new GitHostError(`${branch} could not be merged in ${root}. ${next} (${errorMessage(error)})`);
  }
}

function refuseIfBusy(project: Project, base: string, checkedOut: string | undefined): void {
  for (const root of new Set([checkedOut ?? [], allCheckoutRoots(project.checkout)].flat())) {
    const folder = checkoutAt(root)?.git?.folder;
    if (!folder) continue;
    for (const [marker, operation] of Object.entries(UNFINISHED)) {
      // A rebase detaches HEAD, so its branch does not show as checked out.
      const isOnBase =
        root === checkedOut || readText(join(folder, marker, 'head-name'))?.trim() === `refs/heads/${base}`;
      if (isOnBase && existsSync(join(folder, marker))) {
        throw new GitHostError(
          `A ${operation} of ${base} is in progress in ${root}. Finish or abort it, and try again.`,
        );
      }
    }
  }
}
