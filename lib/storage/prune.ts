import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { listFolder, remove, statOf } from './files.ts';

export interface Keeping {
  newest: number;
  /** What last changed before this goes, however few there are. */
  sinceMs?: number;
  /** These stay, and do not count. */
  spares?(name: string): boolean;
}

/** Deletes a folder's entries, those that changed longest ago first. */
export function pruneFolder(folder: string, { newest, sinceMs = 0, spares }: Keeping): void {
  // What a link leads to is not ours to delete, even where the user made the link.
  if (!lstatSync(folder, { throwIfNoEntry: false })?.isDirectory()) return;
  const newestFirst = listFolder(folder)
    .filter((name) => !spares?.(name))
    .map((name) => join(folder, name))
    .map((path) => ({ path, changedMs: statOf(path)?.mtimeMs ?? 0 }))
    .sort((a, b) => b.changedMs - a.changedMs);
  for (const [rank, { path, changedMs }] of newestFirst.entries())
    if (rank >= newest || changedMs < sinceMs) remove(path);
}
