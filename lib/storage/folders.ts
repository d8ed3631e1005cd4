import { lstatSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { listFolder, remove, statOf } from './files.ts';

/** Lists the folder itself, then each folder above it. */
export function ancestorsOf(folder: string): string[] {
  const path = resolve(folder);
  return dirname(path) === path ? [path] : [path, ...ancestorsOf(dirname(path))];
}

/** Runs the work in a new temporary folder, and deletes the folder afterwards. */
export async function withTempFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'atlas-')));
  try {
    return await work(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }
}

export interface PruneOptions {
  newest: number;
  /** Entries last changed before this time are deleted, however few there are. */
  sinceMs?: number;
  /** Picks entries that are never deleted and do not count towards `newest`. */
  spares?(name: string): boolean;
}

/** Deletes all but the `newest` most recently changed entries of a folder. */
export function pruneFolder(folder: string, { newest, sinceMs = 0, spares }: PruneOptions): void {
  // A folder that is a link is left alone: its target is not ours to delete, even where the user made the link.
  if (!lstatSync(folder, { throwIfNoEntry: false })?.isDirectory()) return;
  const newestFirst = listFolder(folder)
    .filter((name) => !spares?.(name))
    .map((name) => join(folder, name))
    .map((path) => ({ path, changedMs: statOf(path)?.mtimeMs ?? 0 }))
    .sort((a, b) => b.changedMs - a.changedMs);
  for (const [rank, { path, changedMs }] of newestFirst.entries())
    if (rank >= newest || changedMs < sinceMs) remove(path);
}
