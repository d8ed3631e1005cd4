// A manifest lists the files that we put somewhere, with their hashes. Only those are ever replaced or removed.

import { join } from 'node:path';
import * as z from 'zod/mini';
import { isUneditedMirror } from '../library/mirrors/render.ts';
import { changeTo, type FileChange } from '../storage/changes.ts';
import { readBytes, readCache } from '../storage/files.ts';
import { leadsOutside } from '../storage/symlink-guard.ts';
import { contentHash } from '../util/hash.ts';

const manifestSchema = z.object({
  v: z.literal(1),
  // A manifest can be committed, so it must not be able to name a file outside its folder.
  files: z.record(z.string().check(z.regex(/^(?![\\/]|.*\.\.|.*:)/)), z.string()),
});

export interface OwnedFilesPlan {
  changes: FileChange[];
  /** Files that are somebody else's, or were edited by hand, and so stay as they are. */
  kept: string[];
}

/** Hashes a file regardless of its line endings, which git may have changed in a committed copy. */
function hashOf(content: Buffer): string {
  return contentHash(content.toString('latin1').replaceAll('\r\n', '\n')).slice(0, 16);
}

export function ownedFiles(manifestFile: string): Record<string, string> | undefined {
  return manifestSchema.safeParse(readCache(manifestFile)).data?.files;
}

interface Ownership {
  /** Whether the path is our program code, which is replaced even if edited. That repairs a damaged install. */
  isCode(path: string): boolean;
  /** Whether we could have installed this path. Others are left alone, since a committed manifest can list any file. */
  mayOwn(path: string): boolean;
}

/** Plans to make our files under `folder` equal `wanted`. If none is wanted, the manifest is removed too. */
export function planOwnedFiles(
  folder: string,
  manifestFile: string,
  wanted: ReadonlyMap<string, Buffer>,
  { isCode, mayOwn }: Ownership,
): OwnedFilesPlan {
  const listed = ownedFiles(manifestFile);
  const before = listed ?? {};
  const owned = Object.keys(before).filter((path) => mayOwn(path) && !leadsOutside(join(folder, path)));
  const files: Record<string, string> = {};
  const plan: OwnedFilesPlan = { changes: [], kept: [] };
  for (const path of [...new Set([...owned, ...wanted.keys()])].sort()) {
    const file = join(folder, path);
    const present = readBytes(file);
    const content = wanted.get(path);
    const isCurrent = present && content && hashOf(present) === hashOf(content);
    const differs = present && !isCurrent && hashOf(present) !== before[path];
    // A packaged skill takes the place of the mirror that a plain `init` wrote under its name.
    if (differs && !isCode(path) && !(content && isUneditedMirror(file, present))) {
      plan.kept.push(file);
      continue;
    }
    if (content) files[path] = hashOf(content);
    if (!isCurrent) plan.changes.push(...changeTo(file, content, /(?:^|\/)bin\//.test(path)));
  }
  if (wanted.size === 0) {
    if (!leadsOutside(manifestFile)) plan.changes.push(...changeTo(manifestFile, undefined));
  } else if (JSON.stringify(files) !== JSON.stringify(before)) {
    const manifest = changeTo(manifestFile, `${JSON.stringify({ v: 1, files }, null, 2)}\n`);
    // A first manifest is written before its files and a later one after them, so a kill leaves our files recognisable.
    if (listed) plan.changes.push(...manifest);
    else plan.changes.unshift(...manifest);
  }
  return plan;
}
