// Reading, writing and deleting files. Each path passes the check in symlink-guard.ts first.
import {
  closeSync,
  constants,
  type Dirent,
  existsSync,
  fstatSync,
  ftruncateSync,
  lstatSync,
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
import { errorCode, ignoreErrors, UserError } from '../util/errors.ts';
import { oneLine } from '../util/text.ts';
import { retryWhileBusy } from './busy-files.ts';
import { checkedEntryPath, checkedPath, checkoutHolding, leadsOutside, realPath } from './symlink-guard.ts';

/** The largest file that is read, unless the caller gives another limit. */
const MAX_FILE_BYTES = 64 << 20;
/** The flags for reading. Without O_NONBLOCK, opening a named pipe would wait for a writer. */
export const READ_FLAGS = constants.O_RDONLY | (constants.O_NONBLOCK ?? 0);
/** Matches the ending of a temporary file, which holds its writer's process id. */
export const TEMP_FILE_ENDING = /\.(\d+)\.tmp$/;
/** How the name of a temporary file starts when it is written in a git folder. */
export const GIT_TEMP_FILE_PREFIX = 'spiral-atlas-draft-';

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
  retryWhileBusy(() => mkdirSync(checkedPath(folder), { recursive: true }));
}

/** Runs a write, making the file's folder first if that turns out to be needed. */
export function withFolder<T>(file: string, write: () => T): T {
  try {
    return retryWhileBusy(write);
  } catch (error) {
    if (errorCode(error) !== 'ENOENT') throw error;
    makeFolder(dirname(file));
    return retryWhileBusy(write);
  }
}

export function statOf(path: string): Stats | undefined {
  return unlessMissing(() => retryWhileBusy(() => statSync(path, { throwIfNoEntry: false })));
}

/** A string that changes whenever the file may have changed. Empty if there is no file. */
export function fileState(file: string): string {
  const stats = statOf(file);
  return stats ? `${stats.size} ${Math.round(stats.ctimeMs * 1000) % 2 ** 30} ${stats.ino}` : '';
}

/** Opens a regular file for the length of `use`. A device or a pipe could be endless, and is refused. */
export function withFile<T>(file: string, flags: number, use: (descriptor: number, size: number) => T): T {
  const descriptor = retryWhileBusy(() => openSync(checkedPath(file), flags, 0o600));
  try {
    const stats = fstatSync(descriptor);
    if (!stats.isFile()) throw new UserError(`${oneLine(file)} is not a regular file. Move it aside.`);
    return use(descriptor, stats.size);
  } finally {
    closeSync(descriptor);
  }
}

export function readBytes(file: string, maxBytes = MAX_FILE_BYTES): Buffer | undefined {
  const read = (descriptor: number, size: number): Buffer => {
    if (size > maxBytes)
      throw new UserError(`${oneLine(file)} is larger than ${maxBytes >> 20} MB, so it is not read.`);
    return readFileSync(descriptor);
  };
  try {
    return existsSync(file) ? unlessMissing(() => withFile(file, READ_FLAGS, read)) : undefined;
  } catch (error) {
    if (isSandboxPlaceholder(file)) return undefined;
    throw error;
  }
}

/** Whether a sandbox has mounted /dev/null here, as it does to keep a missing file from being made. */
export function isSandboxPlaceholder(path: string): boolean {
  return ignoreErrors(() => lstatSync(path).isCharacterDevice()) ?? false;
}

export function readText(file: string): string | undefined {
  return readBytes(file)?.toString();
}

/** Reads a Markdown file that people edit. Throws, naming the cause, if it is too large or is not UTF-8 text. */
export function readMarkdown(file: string, name: string, maxBytes: number): Buffer | undefined {
  if ((statOf(checkedPath(file))?.size ?? 0) > maxBytes)
    throw new UserError(`${name} is larger than ${maxBytes >> 20} MB. Shorten it.`);
  const bytes = readBytes(file);
  if (bytes?.includes(0)) throw new UserError(`${name} is not UTF-8 text. Save it as UTF-8.`);
  if (bytes?.includes(0x0d) && !bytes.includes(0x0a))
    throw new UserError(`The lines of ${name} end in CR alone. Save it with LF or CRLF.`);
  return bytes;
}

/** Lists a folder. Empty if it is missing, or lies behind a tracked link that leaves the checkout. */
export function folderEntries(folder: string): Dirent[] {
  if (leadsOutside(folder)) return [];
  return unlessMissing(() => retryWhileBusy(() => readdirSync(folder, { withFileTypes: true }))) ?? [];
}

export function listFolder(folder: string): string[] {
  return folderEntries(folder).map(({ name }) => name);
}

/** Lists the files below a folder, as relative paths with `/`. Links are listed, and not followed. */
export function listFiles(folder: string): string[] {
  return folderEntries(folder).flatMap((entry) =>
    entry.isDirectory() ? listFiles(join(folder, entry.name)).map((path) => `${entry.name}/${path}`) : entry.name,
  );
}

/** Reads a JSON file that only we write and that can be rebuilt. A damaged one counts as missing. */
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
  writeAtomic(file, JSON.stringify(value));
}

/** Deletes a file or a whole folder. A link is deleted, and never what it leads to. */
export function remove(path: string): void {
  retryWhileBusy(() => rmSync(checkedEntryPath(path), { recursive: true, force: true, maxRetries: 2 }));
}

export function rename(from: string, to: string): void {
  retryWhileBusy(() => renameSync(from, to));
}

/** Writes a file atomically: readers see the old content or the new. A link in the file's place is replaced. */
export function writeAtomic(file: string, content: string | Uint8Array, mode?: number): void {
  replaceFile(checkedEntryPath(file), content, mode, checkoutHolding(resolve(file))?.gitFolder);
}

/** Writes a file that people own, atomically. A symlink stays a symlink, and the permissions stay. */
export function rewriteUserFile(file: string, content: string | Uint8Array, modeIfNew?: number): void {
  const target = realPath(checkedPath(file));
  replaceFile(target, content, statOf(target)?.mode ?? modeIfNew, checkoutHolding(resolve(file))?.gitFolder);
}

/** Writes a temporary file and renames it. In a checkout it goes in the git folder, so a kill leaves no stray file. */
function replaceFile(file: string, content: string | Uint8Array, mode?: number, gitFolder?: string): void {
  // Sandboxed commands can share a process id, so a temporary file in the git folder gets a random name as well.
  const stem = gitFolder ? join(gitFolder, GIT_TEMP_FILE_PREFIX + Math.random()) : file;
  const temp = `${stem}.${process.pid}.tmp`;
  try {
    if (existsSync(temp)) rmSync(temp);
    // `wx` never follows a link, and one could have been put under the temporary name.
    withFolder(temp, () => writeFileSync(temp, content, { mode, flag: 'wx' }));
    withFolder(file, () => renameSync(temp, file));
  } catch (error) {
    if (existsSync(temp)) ignoreErrors(() => rmSync(temp));
    // The git folder can be on another disk, or closed to a sandboxed command, so try again beside the file.
    if (!gitFolder) throw error;
    replaceFile(file, content, mode);
  }
}

/** Writes a file in place, so readers may see it half written. It truncates last, since ext4 flushes an emptied file. */
export function overwrite(file: string, content: string | Uint8Array): void {
  withFolder(file, () =>
    withFile(file, constants.O_WRONLY | constants.O_CREAT | constants.O_NOFOLLOW, (descriptor) => {
      const bytes = typeof content === 'string' ? Buffer.from(content) : content;
      ftruncateSync(descriptor, writeSync(descriptor, bytes, 0, bytes.length, 0));
    }),
  );
}
