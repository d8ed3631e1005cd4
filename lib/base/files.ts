import {
  closeSync,
  constants,
  existsSync,
  ftruncateSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  type Stats,
  statSync,
  writeFileSync,
  writeSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { errorCode } from './errors.ts';

/** Runs a file operation, and gives undefined where the path is not there. */
export function unlessMissing<T>(operation: () => T): T | undefined {
  try {
    return operation();
  } catch (error) {
    const code = errorCode(error);
    if (code === 'ENOENT' || code === 'ENOTDIR') return undefined;
    throw error;
  }
}

/** Runs a write, making the file's folder first if that turns out to be needed. */
export function withFolder<T>(file: string, write: () => T): T {
  try {
    return write();
  } catch (error) {
    if (errorCode(error) !== 'ENOENT') throw error;
    mkdirSync(dirname(file), { recursive: true });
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

// Looking first is far cheaper than an exception.
export function readBytes(file: string): Buffer | undefined {
  return existsSync(file) ? unlessMissing(() => readFileSync(file)) : undefined;
}

export function readText(file: string): string | undefined {
  return existsSync(file) ? unlessMissing(() => readFileSync(file, 'utf8')) : undefined;
}

export function listFolder(folder: string): string[] {
  return unlessMissing(() => readdirSync(folder)) ?? [];
}

/** Reads a file that only we write and that can be rebuilt, so damage counts as absence. */
export function readCache<T>(file: string): T | undefined {
  const text = readText(file);
  try {
    return text === undefined ? undefined : (JSON.parse(text) as T);
  } catch {
    return undefined;
  }
}

export function writeCache(file: string, value: unknown): void {
  writeWhole(file, JSON.stringify(value));
}

/** Readers see the old file or the new one, never a part. */
export function writeWhole(file: string, content: string | Uint8Array, mode?: number): void {
  const draft = `${file}.${process.pid}.tmp`;
  withFolder(draft, () => writeFileSync(draft, content, { mode }));
  try {
    renameSync(draft, file);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}

/** Like writeWhole, for a file that people own: a symlink stays a symlink, and the permissions stay. */
export function rewriteUserFile(file: string, content: string | Uint8Array, modeIfNew?: number): void {
  const target = unlessMissing(() => realpathSync.native(file)) ?? file;
  writeWhole(target, content, statOf(target)?.mode ?? modeIfNew);
}

/** For a file whose readers can tell that it is half written. Truncating to nothing first would make ext4 flush it. */
export function overwrite(file: string, text: string): void {
  const descriptor = withFolder(file, () =>
    openSync(file, constants.O_WRONLY | constants.O_CREAT | constants.O_NOFOLLOW),
  );
  try {
    ftruncateSync(descriptor, writeSync(descriptor, text, 0));
  } finally {
    closeSync(descriptor);
  }
}
