// Says what has become of a folder in which sessions started.
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { type Checkout, enclosingCheckout } from '../../project/checkout.ts';
import { listFolder, statOf } from '../../storage/files.ts';

export interface StartFolderState {
  /** Removing a worktree may leave its folder behind, with nothing in it but other tools' hidden files. */
  isGone: boolean;
  /** The checkout that holds the folder, or would if it were there. */
  checkout?: Checkout;
}

export function startFolderState(folder: string): StartFolderState {
  try {
    // A path of another system would be looked for below the current folder.
    if (resolve(folder).replaceAll('\\', '/') !== folder) return { isGone: true };
    const checkout = enclosingCheckout(folder);
    // A repository of dotfiles lies around everything that its user has deleted, and held none of it.
    if (checkout && checkout.root !== homedir()) return { isGone: !statOf(folder), checkout };
    const isGone = listFolder(folder).every((name) => name.startsWith('.') && name !== '.git' && name !== '.atlas');
    return { isGone, checkout: isGone ? undefined : checkout };
  } catch {
    // The folder may be another user's, which we cannot enter.
    return { isGone: false };
  }
}
