// Reading, writing and deleting files. Each path passes the check in links.ts first.
import {
  closeSync,
  constants,
  type Dirent,
  existsSync,
  fstatSync,
  ftruncateSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  type Stats,
  statSync,
  writeFileSync,
  writeSync,
} from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { errorCode, UserError } from '../util/errors.ts';
import { oneLine } from '../util/text.ts';
import { checkoutHolding, confined, confinedEntry, leadsOutside, realPath } from './links.ts';

/** For a file with no lower limit of its own. */
const MAX_FILE_BYTES = 64 << 20;
/** Opening a named pipe would otherwise wait for a writer. */
export const READ = constants.O_RDONLY | (constants.O_NONBLOCK ?? 0);
/** The ending of a file that is still being written, or whose writer was killed. It holds the writer's process id. */
export const DRAFT_ENDING = /\.(\d+)\.tmp$/;
/** How the name of such a file starts in a git folder. */
export const DRAFT_IN_GIT = 'spiral-atlas-draft-';

/** Runs a file operation, and gives undefined where the path is not there. */
export function unlessMissing<T>(operation: () => T): T | undefined {
  try {
    return operation();
  } catch (error) {
    const code = errorCode(error);
    if (code === 'ENOENT' || code === 'ENOTDIR' || code === 'ELOOP') return undefined;
    throw error;
  }
}

export function makeFolder(folder: string): void {
  mkdirSync(confined(folder), { recursive: true });
}

/** Runs a write, making the file's folder first if that turns out to be needed. */
export function withFolder<T>(file: string, write: () => T): T {
  try {
    return write();
  } catch (error) {
    if (errorCode(error) !== 'ENOENT') throw error;
    makeFolder(dirname(file));
    return write();
  }
}

export function statOf(path: string): Stats | undefined {
  return unlessMissing(() => statSync(path, { throwIfNoEntry: false }));
}

/** Changes whenever the file may have, and is empty where there is none. */
export function fileState(file: string): string {
  const stats = statOf(file);
  return stats ? `${stats.size} ${Math.round(stats.ctimeMs * 1000) % 2 ** 30} ${stats.ino}` : '';
}

/** Opens a regular file for the length of `use`. A device or a pipe could be endless, and is refused. */
export function withFile<T>(file: string, flags: number, use: (descriptor: number, size: number) => T): T {
  const descriptor = openSync(confined(file), flags, 0o600);
  try {
    const stats = fstatSync(descriptor);
    if (!stats.isFile()) throw new UserError(`${oneLine(file)} is not a regular file. Move it aside.`);
    return use(descriptor, stats.size);
  } finally {
    closeSync(descriptor);
  }
}

function readWhole<T>(file: string, maxBytes: number, read: (descriptor: number) => T): T | undefined {
  // Looking first is far cheaper than an exception.
  if (!existsSync(file)) return undefined;
  return unlessMissing(() =>
    withFile(file, READ, (descriptor, size) => {
      if (size > maxBytes)
        throw new UserError(`${oneLine(file)} is larger than ${maxBytes >> 20} MB, so it is not read.`);
      return read(descriptor);
    }),
  );
}

export function readBytes(file: string, maxBytes = MAX_FILE_BYTES): Buffer | undefined {
  return readWhole(file, maxBytes, (descriptor) => readFileSync(descriptor));
}

export function readText(file: string): string | undefined {
  return readWhole(file, MAX_FILE_BYTES, (descriptor) => readFileSync(descriptor, 'utf8'));
}

/** Empty where the folder is not there, or may not be looked into. */
export function folderEntries(folder: string): Dirent[] {
  return leadsOutside(folder) ? [] : (unlessMissing(() => readdirSync(folder, { withFileTypes: true })) ?? []);
}

export function listFolder(folder: string): string[] {
  return folderEntries(folder).map(({ name }) => name);
}

/** The paths of all but folders below a folder, with `/`. Links are listed, and not followed. */
export function listFiles(folder: string): string[] {
  return folderEntries(folder).flatMap((entry) =>
    entry.isDirectory() ? listFiles(join(folder, entry.name)).map((path) => `${entry.name}/${path}`) : entry.name,
  );
}

/** Reads a file that only we write and that can be rebuilt, so damage counts as absence. */
export function readCache<T>(file: string): T | undefined {
  try {
    const text = readText(file);
    return text === undefined ? undefined : (JSON.parse(text) as T);
  } catch (error) {
    if (error instanceof SyntaxError || error instanceof UserError) return undefined;
    throw error;
  }
}

export function writeCache(file: string, value: unknown): void {
  writeWhole(file, JSON.stringify(value));
}

/** Deletes a file or a whole folder. A link is deleted, and never what it leads to. */
export function remove(path: string): void {
  rmSync(confinedEntry(path), { recursive: true, force: true, maxRetries: 2 });
}

/** Readers see the old file or the new one, never a part. A link in the file's place is replaced. */
export function writeWhole(file: string, content: string | Uint8Array, mode?: number): void {
  replaceFile(confinedEntry(file), content, mode, checkoutHolding(resolve(file))?.gitFolder);
}

/** Like writeWhole, for a file that people own: a symlink stays a symlink, and the permissions stay. */
export function rewriteUserFile(file: string, content: string | Uint8Array, modeIfNew?: number): void {
  const target = realPath(confined(file));
  replaceFile(target, content, statOf(target)?.mode ?? modeIfNew, checkoutHolding(resolve(file))?.gitFolder);
}

/** Writes a draft, and renames it. A checkout's drafts go in its git folder, so a kill leaves none among tracked files. */
function replaceFile(file: string, content: string | Uint8Array, mode?: number, gitFolder?: string): void {
  // Sandboxed commands can share a process id, so a name that is not the file's own needs more than that.
  const stem = gitFolder ? join(gitFolder, DRAFT_IN_GIT + Math.random()) : file;
  const draft = `${stem}.${process.pid}.tmp`;
  try {
    if (existsSync(draft)) rmSync(draft);
    // A link could be waiting under the draft's name, and `wx` never follows one.
    withFolder(draft, () => writeFileSync(draft, content, { mode, flag: 'wx' }));
    withFolder(file, () => renameSync(draft, file));
  } catch (error) {
    if (existsSync(draft)) rmSync(draft, { force: true });
    // The git folder can be on another disk, or closed to a sandboxed command.
    if (!gitFolder) throw error;
    replaceFile(file, content, mode);
  }
}

/** For a file whose readers can tell that it is half written. Truncating to nothing first would make ext4 flush it. */
export function overwrite(file: string, content: string | Uint8Array): void {
  withFolder(file, () =>
    withFile(file, constants.O_WRONLY | constants.O_CREAT | constants.O_NOFOLLOW, (descriptor) => {
      const bytes = typeof content === 'string' ? Buffer.from(content) : content;
      ftruncateSync(descriptor, writeSync(descriptor, bytes, 0, bytes.length, 0));
    }),
  );
}
