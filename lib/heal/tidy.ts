// Bounds the private folders that gain an entry for each build, worktree, request or candidate. docs/files.md has the cap.
import { realpathSync } from 'node:fs';
import { basename, join } from 'node:path';
import { statOf, unlessMissing } from '../base/files.ts';
import { allCheckoutRoots } from '../base/git-layout.ts';
import { shortHash } from '../base/hash.ts';
import { LOCAL_PATH, type Project } from '../base/project.ts';
import { type Keeping, pruneFolder } from '../base/prune.ts';
import { CANARIES, isOnOffer } from './canary/store.ts';

export function tidy(project: Project): void {
  const checkouts = allCheckoutRoots(project.checkout).map((root) => shortHash(root));
  const bounds: Record<string, Keeping> = {
    cache: { newest: 100, spares: (name) => !!statOf(project.local('cache', name))?.isDirectory() },
    'cache/results': { newest: 500 },
    // A command that still needs an approval files its request again.
    requests: { newest: 200 },
    'work/drafts': { newest: 100 },
    // This cannot be rebuilt, so it goes only with its worktree.
    map: { newest: 100, spares: (name) => checkouts.includes(basename(name, '.json')) },
    [CANARIES]: { newest: 50, spares: (name) => isOnOffer(project, name) },
    // A candidate's work log keeps its draft and its results.
    archive: { newest: 100 },
  };
  for (const [folder, keeping] of Object.entries(bounds)) {
    // A cloned repository could ship a link where one of these belongs.
    if (isOwnFolder(project, folder)) pruneFolder(project.local(folder), keeping);
  }
}

function isOwnFolder(project: Project, folder: string): boolean {
  const real = (path: string): string | undefined => unlessMissing(() => realpathSync(path));
  return real(project.local(folder)) === join(real(project.checkout.mainRoot) ?? '', LOCAL_PATH, folder);
}
