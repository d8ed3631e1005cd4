// A manifest lists the files that we put somewhere, with their hashes. Only those are ever replaced or removed.

import { join } from 'node:path';
import * as z from 'zod/mini';
import { changeTo, type FileChange } from '../storage/changes.ts';
import { readBytes, readCache } from '../storage/files.ts';
import { leadsOutside } from '../storage/links.ts';
import { contentHash } from '../util/hash.ts';

const manifestSchema = z.object({
  v: z.literal(1),
  // A manifest can be committed, so it must not be able to name a file outside its folder.
  files: z.record(z.string().check(z.regex(/^(?![\\/]|.*\.\.|.*:)/)), z.string()),
});

export interface Sync {
  changes: FileChange[];
  /** Files that are somebody else's, or were edited by hand, and so stay as they are. */
  kept: string[];
}

/** Git may have changed the line endings of a committed copy. */
function versionOf(content: Buffer): string {
  return contentHash(content.toString('latin1').replaceAll('\r\n', '\n')).slice(0, 16);
}

export function ownedFiles(manifestFile: string): Record<string, string> | undefined {
  return manifestSchema.safeParse(readCache(manifestFile)).data?.files;
}

export interface Ownership {
  /** Such a file is replaced even if it was altered, which is how a damaged install is repaired. */
  isCode(path: string): boolean;
  /** A committed manifest could list any file of the checkout. Those that fail this are left alone. */
  mayOwn(path: string): boolean;
}

/** Plans to make the owned files under `folder` exactly `wanted`; with none wanted, the manifest goes too. */
export function syncOwned(
  folder: string,
  manifestFile: string,
  wanted: ReadonlyMap<string, Buffer>,
  { isCode, mayOwn }: Ownership,
): Sync {
  const listed = ownedFiles(manifestFile);
  const before = listed ?? {};
  const owned = Object.keys(before).filter((path) => mayOwn(path) && !leadsOutside(join(folder, path)));
  const files: Record<string, string> = {};
  const sync: Sync = { changes: [], kept: [] };
  for (const path of [...new Set([...owned, ...wanted.keys()])].sort()) {
    const file = join(folder, path);
    const present = readBytes(file);
    const content = wanted.get(path);
    const isCurrent = present && content && versionOf(present) === versionOf(content);
    if (present && !isCurrent && versionOf(present) !== before[path] && !isCode(path)) {
      sync.kept.push(file);
      continue;
    }
    if (content) files[path] = versionOf(content);
    if (!isCurrent) sync.changes.push(...changeTo(file, content, /(?:^|\/)bin\//.test(path)));
  }
  if (wanted.size === 0) {
    if (!leadsOutside(manifestFile)) sync.changes.push(...changeTo(manifestFile, undefined));
  } else if (JSON.stringify(files) !== JSON.stringify(before)) {
    const manifest = changeTo(manifestFile, `${JSON.stringify({ v: 1, files }, null, 2)}\n`);
    // After a kill, every file that is there must be one that the manifest on disk lists.
    if (listed) sync.changes.push(...manifest);
    else sync.changes.unshift(...manifest);
  }
  return sync;
}
