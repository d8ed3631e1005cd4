// Plan, then apply: a list of file changes that can be previewed, and that lands whole or not at all.
import { rmdirSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { errorMessage, UserError } from './errors.ts';
import { readBytes, rewriteUserFile } from './files.ts';

export interface FileChange {
  file: string;
  before: Buffer | undefined;
  /** Undefined removes the file. */
  after: Buffer | undefined;
  executable?: boolean;
}

/** The change that gives a file this content: one, or none if it has it already. */
export function changeTo(file: string, content: string | Buffer | undefined, executable = false): FileChange[] {
  const before = readBytes(file);
  const after = typeof content === 'string' ? Buffer.from(content) : content;
  return sameBytes(before, after) ? [] : [{ file, before, after, executable }];
}

export function sameBytes(a: Buffer | undefined, b: Buffer | undefined): boolean {
  return a && b ? a.equals(b) : a === b;
}

export function verbOf({ before, after }: FileChange): 'create' | 'update' | 'remove' {
  return !before ? 'create' : after ? 'update' : 'remove';
}

/** If a write fails, or `finish` does, what was written is put back. */
export function applyChanges(changes: readonly FileChange[], finish?: () => unknown): void {
  const moved = changes.find(({ file, before }) => !sameBytes(readBytes(file), before));
  if (moved)
    throw new UserError(`${moved.file} changed in the meantime, so nothing was written. Run the command again.`);
  const done: FileChange[] = [];
  try {
    for (const change of changes) {
      put(change, change.after);
      done.push(change);
    }
    finish?.();
  } catch (error) {
    const file = changes[done.length]?.file ?? 'the record of it';
    for (const undone of done.reverse()) put(undone, undone.before);
    throw new UserError(`Could not write ${file} (${errorMessage(error)}). Nothing was changed.`);
  }
}

export function put({ file, executable }: FileChange, content: Buffer | undefined): void {
  if (content) rewriteUserFile(file, content, executable ? 0o755 : undefined);
  else rmSync(file, { force: true });
}

/** Removes the folders that these removals left empty, up to but not including `boundary`. */
export function removeEmptyParents(files: readonly string[], boundary: string): void {
  for (const file of files) {
    try {
      for (
        let folder = dirname(file);
        folder.length > boundary.length && folder.startsWith(boundary);
        folder = dirname(folder)
      ) {
        rmdirSync(folder);
      }
    } catch {
      // The first folder that still holds something ends the climb.
    }
  }
}
