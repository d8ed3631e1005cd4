// Plan, then apply: a list of file changes that can be previewed, and that lands whole or not at all.

import { existsSync, rmdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { errorMessage, ignoreErrors, UserError } from '../util/errors.ts';
import { listFolder, readBytes, remove, rewriteUserFile, TEMP_FILE_ENDING } from './files.ts';
import { ancestorsOf } from './folders.ts';
import { isRunning } from './lock.ts';
import { checkedEntryPath, checkedPath } from './symlink-guard.ts';

export interface FileChange {
  file: string;
  before: Buffer | undefined;
  /** Undefined removes the file. */
  after: Buffer | undefined;
  executable?: boolean;
}

/** Plans giving a file this content, or removing it if the content is undefined. Empty if nothing would change. */
export function changeTo(file: string, content: string | Buffer | undefined, executable = false): FileChange[] {
  // Links are checked here as well as at the write, so that a preview never promises what would be refused.
  const before = readBytes(content === undefined ? file : checkedPath(file));
  const after = typeof content === 'string' ? Buffer.from(content) : content;
  return sameBytes(before, after) ? [] : [{ file, before, after, executable }];
}

/** Plans an edit of a file read as Latin-1, which keeps every other byte. A file that the edit empties is removed. */
export function planTextEdit(file: string, edit: (text: string) => string): FileChange[] {
  const before = readBytes(file)?.toString('latin1') ?? '';
  const after = edit(before);
  return after === before ? [] : changeTo(file, after === '' ? undefined : Buffer.from(after, 'latin1'));
}

export function sameBytes(a: Buffer | undefined, b: Buffer | undefined): boolean {
  return a && b ? a.equals(b) : a === b;
}

export function verbOf({ before, after }: FileChange): 'create' | 'update' | 'remove' {
  return !before ? 'create' : after ? 'update' : 'remove';
}

/** A write failed, and so did undoing the writes before it. */
export class PartialWriteError extends UserError {}

/** Writes all the changes, then runs `finish`. If either fails, the files are restored and new folders are removed. */
export function applyChanges(changes: readonly FileChange[], finish?: () => unknown): void {
  const outdated = changes.find(({ file, before }) => !sameBytes(readBytes(file), before));
  if (outdated)
    throw new UserError(`${outdated.file} changed in the meantime, so nothing was written. Run the command again.`);
  const done: FileChange[] = [];
  const created: { file: string; below: string }[] = [];
  try {
    for (const change of changes) {
      const below = !change.before && ancestorsOf(dirname(change.file)).find((folder) => existsSync(folder));
      if (below) created.push({ file: change.file, below });
      writeOrRemove(change, change.after);
      done.push(change);
    }
    removeAbandonedTempFiles(changes);
    finish?.();
  } catch (error) {
    const failure = `Could not write ${changes[done.length]?.file ?? 'the record of it'} (${errorMessage(error)}).`;
    try {
      for (const undone of done.reverse()) writeOrRemove(undone, undone.before);
    } catch {
      throw new PartialWriteError(`${failure} Some files were changed. Mend the cause, and run the command again.`, {
        cause: error,
      });
    }
    for (const { file, below } of created.reverse()) removeEmptyParents([file], below);
    throw new UserError(`${failure} Nothing was changed.`, { cause: error });
  }
}

/** Deletes the temporary files that a killed process left beside these files. */
function removeAbandonedTempFiles(changes: readonly FileChange[]): void {
  const files = new Set(changes.map(({ file }) => file));
  for (const folder of new Set([...files].map((file) => dirname(file)))) {
    for (const path of listFolder(folder).map((name) => join(folder, name))) {
      const writer = TEMP_FILE_ENDING.exec(path)?.[1];
      if (writer && files.has(path.replace(TEMP_FILE_ENDING, '')) && !isRunning(Number(writer))) remove(path);
    }
  }
}

/** Gives the change's file this content, or removes the file if there is none. */
export function writeOrRemove({ file, executable }: FileChange, content: Buffer | undefined): void {
  if (content) rewriteUserFile(file, content, executable ? 0o755 : undefined);
  else remove(file);
}

/** Removes the folders that these removals left empty, up to but not including `boundary`. */
export function removeEmptyParents(files: readonly string[], boundary: string): void {
  const removeUpward = (folder: string): void => {
    if (folder.length <= boundary.length || !folder.startsWith(boundary)) return;
    rmdirSync(checkedEntryPath(folder));
    removeUpward(dirname(folder));
  };
  // `rmdirSync` throws at the first folder that still holds something, which ends the climb.
  for (const file of files) ignoreErrors(() => removeUpward(dirname(file)));
}
