// Stores V8's compiled code for the hook bundle. V8 crashes on a damaged cache, and compares only the length of the
// source. So a file holds the source and then the code twice: comparing bytes is much cheaper than loading a checksum's
// module.
import { mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';

/** A larger cache file is ignored. Real ones are less than half this size. */
const MAX_CACHE_BYTES = 4 << 20;

/** Returns the cached code, or undefined if it is missing, unreadable, damaged or made from another source. */
export function readCodeCache(file: string, source: Buffer): Buffer | undefined {
  try {
    const stats = statSync(file);
    if (!stats.isFile() || stats.size > MAX_CACHE_BYTES) return undefined;
    const stored = readFileSync(file);
    const middle = (stored.length + source.length) / 2;
    const code = stored.subarray(source.length, middle);
    const isWhole = source.equals(stored.subarray(0, source.length)) && code.equals(stored.subarray(middle));
    return isWhole && code.length > 0 ? code : undefined;
  } catch {
    return undefined;
  }
}

/** Writes the cache, first deleting a file in the place of its folder, or a folder in the place of the file. */
export function writeCodeCache(file: string, source: Buffer, code: Buffer): void {
  const statOf = (path: string) => statSync(path, { throwIfNoEntry: false });
  if (statOf(dirname(file))?.isFile()) rmSync(dirname(file));
  else if (statOf(file)?.isDirectory()) rmSync(file, { recursive: true });
  writeCacheFile(file, Buffer.concat([source, code, code]));
}

/** Writes atomically, and never through a link. lib/storage would triple the launcher, which every hook compiles. */
export function writeCacheFile(file: string, content: Buffer | string): void {
  const temp = `${file}.${process.pid}.tmp`;
  mkdirSync(dirname(file), { recursive: true });
  try {
    writeFileSync(temp, content, { flag: 'wx' });
    renameSync(temp, file);
  } finally {
    rmSync(temp, { force: true });
  }
}
