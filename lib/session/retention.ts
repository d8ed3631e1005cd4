// Bounds the private folders that gain an entry for each build, worktree, request or candidate. docs/files.md has the cap.
import { basename } from 'node:path';
import type { Project } from '../project/project.ts';
import { checkoutKeysByRoot } from '../project/state-folder.ts';
import { CANARIES, isOnOffer } from '../remedies/canaries/store.ts';
import { DRAFT_IN_GIT, statOf } from '../storage/files.ts';
import { type Keeping, pruneFolder } from '../storage/prune.ts';
import { DAY_MS } from '../util/time.ts';

export function tidy(project: Project): void {
  const checkouts = [...checkoutKeysByRoot(project.checkout).values()];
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
  for (const [folder, keeping] of Object.entries(bounds)) pruneFolder(project.local(folder), keeping);
  const { git } = project.checkout;
  // A write that was killed leaves its draft there.
  const spares = (name: string): boolean => !name.startsWith(DRAFT_IN_GIT);
  if (git) pruneFolder(git.commonFolder, { newest: 100, sinceMs: Date.now() - DAY_MS, spares });
}
