// Where a project's private state lives: somewhere that no clone can put a file, and that `git clean` does not reach.

import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { realPath } from '../../storage/symlink-guard.ts';
import { shortHash } from '../../util/hash.ts';
import { spellingsOf } from '../../util/portable-path.ts';
import { allCheckoutRoots, type Checkout, checkoutAt } from '../checkout.ts';
import { atlasHome } from '../paths.ts';

/** A private folder below the user's `~/.atlas/`. Its name starts with the project's, so that people can find it. */
export function perUserStateFolder(identity: string): string {
  const folderFor = (spelling: string): string => {
    const name = basename(spelling).replace(/[^\w-]+/g, '-');
    return join(atlasHome(), 'state', `${name.slice(0, 40)}-${shortHash(spelling, 13)}`);
  };
  // A hook and a command may be given different spellings of one path, and must agree on the folder.
  const [usual = '', ...others] = spellingsOf(identity).map(folderFor);
  return others.length === 0 ? usual : ([usual, ...others].find((folder) => existsSync(folder)) ?? usual);
}

/** Whether this is a job of GitHub, Gitea or Forgejo Actions. */
export function isWorkflowJob(): boolean {
  return process.env.GITHUB_ACTIONS === 'true' || !!process.env.GITHUB_RUN_ID;
}

export function privateFolderOf({ mainRoot, git }: Checkout): string {
  // A workflow job's git folder ends with the job, so state goes in `~/.atlas/`, which our workflows cache. A runner
  // may pick another workspace for each job, so the repository's name identifies it.
  if (isWorkflowJob()) {
    const { GITHUB_WORKSPACE: workspace, GITHUB_REPOSITORY: repository } = process.env;
    return perUserStateFolder((workspace === mainRoot && repository) || mainRoot);
  }
  return git ? join(git.commonFolder, 'spiral-atlas') : perUserStateFolder(realPath(mainRoot));
}

/** Names one checkout of a repository in its private folder. The name holds no path, so it survives a move. */
export function checkoutKeyOf({ git }: Checkout): string {
  return git && git.folder !== git.commonFolder ? `worktree-${shortHash(basename(git.folder))}` : 'main';
}

/** The key of each of the repository's checkouts, by its root. */
export function checkoutKeysByRoot(checkout: Checkout): Map<string, string> {
  return new Map(
    allCheckoutRoots(checkout).map((root) => [root, checkoutKeyOf(checkoutAt(root) ?? { root, mainRoot: root })]),
  );
}
