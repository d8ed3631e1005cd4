// Plan, then apply: a list of file changes that can be previewed, and that lands whole or not at all.

import { existsSync, rmdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ancestorsOf } from '../util/ancestors.ts';
import { errorMessage, UserError } from '../util/errors.ts';
import { DRAFT_ENDING, listFolder, readBytes, remove, rewriteUserFile } from './files.ts';
import { confined, confinedEntry } from './links.ts';
import { isRunning } from './lock.ts';

export interface FileChange {
  file: string;
  before: Buffer | undefined;
  /** Undefined removes the file. */
  after: Buffer | undefined;
  executable?: boolean;
}

/** The change that gives a file this content: one, or none if it has it already. */
export function changeTo(file: string, content: string | Buffer | undefined, executable = false): FileChange[] {
  // Checked here as well as at the write, so that a preview never promises what would be refused.
  const before = readBytes(content === undefined ? file : confined(file));
  const after = typeof content === 'string' ? Buffer.from(content) : content;
  return sameBytes(before, after) ? [] : [{ file, before, after, executable }];
}

/** The change that an edit of a list or a settings file makes. It keeps every other byte, and removes a file that it empties. */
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
export class PartlyWritten extends UserError {}

/** If a write fails, or `finish` does, what was written is put back, and the folders that were made for it go. */
export function applyChanges(changes: readonly FileChange[], finish?: () => unknown): void {
  const moved = changes.find(({ file, before }) => !sameBytes(readBytes(file), before));
  if (moved)
    throw new UserError(`${moved.file} changed in the meantime, so nothing was written. Run the command again.`);
  const done: FileChange[] = [];
  const created: { file: string; below: string }[] = [];
  try {
    for (const change of changes) {
      if (!change.before) created.push({ file: change.file, below: nearestExisting(dirname(change.file)) });
      put(change, change.after);
      done.push(change);
    }
    removeDeadDrafts(changes);
    finish?.();
  } catch (error) {
    const failure = `Could not write ${changes[done.length]?.file ?? 'the record of it'} (${errorMessage(error)}).`;
    try {
      for (const undone of done.reverse()) put(undone, undone.before);
    } catch {
      throw new PartlyWritten(`${failure} Some files were changed. Mend the cause, and run the command again.`);
    }
    for (const { file, below } of created.reverse()) removeEmptyParents([file], below);
    throw new UserError(`${failure} Nothing was changed.`);
  }
}

/** Deletes the drafts that a killed run of the same command left beside these files. */
function removeDeadDrafts(changes: readonly FileChange[]): void {
  const files = new Set(changes.map(({ file }) => file));
  for (const folder of new Set([...files].map((file) => dirname(file)))) {
    for (const draft of listFolder(folder).map((name) => join(folder, name))) {
      const writer = DRAFT_ENDING.exec(draft)?.[1];
      if (writer && files.has(draft.replace(DRAFT_ENDING, '')) && !isRunning(Number(writer))) remove(draft);
    }
  }
}

function nearestExisting(folder: string): string {
  for (const ancestor of ancestorsOf(folder)) if (existsSync(ancestor)) return ancestor;
  return folder;
}

export function put({ file, executable }: FileChange, content: Buffer | undefined): void {
  if (content) rewriteUserFile(file, content, executable ? 0o755 : undefined);
  else remove(file);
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
        rmdirSync(confinedEntry(folder));
      }
    } catch {
      // The first folder that still holds something ends the climb.
    }
  }
}
