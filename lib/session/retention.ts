// Prunes the private folders that gain an entry for each build, worktree, request or candidate. See docs/reference/files.md.
import { basename } from 'node:path';
import { checkoutKeysByRoot } from '../project/private-files/private-folder.ts';
import type { Project } from '../project/project.ts';
import { CANARIES, isOnOffer } from '../remedies/canaries/store.ts';
import { GIT_TEMP_FILE_PREFIX, statOf } from '../storage/files.ts';
import { type PruneOptions, pruneFolder } from '../storage/folders.ts';
import { DAY_MS } from '../util/time.ts';

export function prunePrivateFolders(project: Project): void {
  const checkouts = [...checkoutKeysByRoot(project.checkout).values()];
  const bounds: Record<string, PruneOptions> = {
    cache: { newest: 100, spares: (name) => !!statOf(project.local('cache', name))?.isDirectory() },
    'cache/results': { newest: 500 },
    // Old requests are safe to delete: a command that still needs an approval files its request again.
    requests: { newest: 200 },
    'work/drafts': { newest: 100 },
    // What a checkout remembers of the map cannot be rebuilt, so it is kept while its worktree exists.
    map: { newest: 100, spares: (name) => checkouts.includes(basename(name, '.json')) },
    [CANARIES]: { newest: 50, spares: (name) => isOnOffer(project, name) },
    // Old archives are safe to delete: a candidate's work log keeps its draft and its results.
    archive: { newest: 100 },
  };
  for (const [folder, keeping] of Object.entries(bounds)) pruneFolder(project.local(folder), keeping);
  const { git } = project.checkout;
  // A write that was killed leaves its temporary file in the git folder. Only those files are pruned there.
  const spares = (name: string): boolean => !name.startsWith(GIT_TEMP_FILE_PREFIX);
  if (git) pruneFolder(git.commonFolder, { newest: 100, sinceMs: Date.now() - DAY_MS, spares });
}
