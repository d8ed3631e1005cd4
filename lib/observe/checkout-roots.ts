// Works out a past session's checkout from the folder in which the session started.

import { enclosingCheckout } from '../project/checkout.ts';
import { statOf } from '../storage/files.ts';
import { relativeWithin, toPortable } from '../util/portable-path.ts';

export const WORKTREE_FOLDER = /(?:^|\/)\.?(?:worktrees?|workspaces)\//;
const HOST_WORKTREE = /^.*\/\.claude\/worktrees\/[^/]+/;
export const HOME_OR_ABOVE = /^(?:[A-Z]:)?\/?(?:root|(?:Users|home)(?:\/[^/]+)?)?$/;
/** Folders that are part of a repository far more often than they are one. */
const SOURCE_FOLDER =
  /^(?:src|lib|libs|packages|apps|cmd|internal|crates|services|frontend|backend|server|client|web|docs|tests?)(?:\/|$)/;

/** Takes each session's portable start folder, and maps each distinct one to its checkout's root. */
export function checkoutRoots(startFolders: readonly string[]): Map<string, string> {
  const uses = new Map<string, number>();
  for (const folder of startFolders) uses.set(folder, (uses.get(folder) ?? 0) + 1);
  const outermostFirst = [...uses.keys()]
    .filter((folder) => !HOME_OR_ABOVE.test(folder))
    .sort((a, b) => a.length - b.length);

  // Where the checkout is gone, another session's start folder above this one is the best evidence of a root.
  const inferred = (folder: string): string =>
    HOST_WORKTREE.exec(folder)?.[0] ??
    outermostFirst.find((outer) => {
      const below = relativeWithin(outer, folder);
      if (below === undefined || WORKTREE_FOLDER.test(below)) return false;
      return SOURCE_FOLDER.test(below) || (uses.get(outer) ?? 0) >= (uses.get(folder) ?? 0);
    }) ??
    folder;

  return new Map([...uses.keys()].map((folder) => [folder, rootOnDisk(folder) ?? inferred(folder)]));
}

function rootOnDisk(folder: string): string | undefined {
  try {
    const checkout = folder !== '' && statOf(folder)?.isDirectory() ? enclosingCheckout(folder) : undefined;
    return checkout && toPortable(checkout.root);
  } catch {
    // The folder may be another user's, which we cannot enter.
    return undefined;
  }
}
