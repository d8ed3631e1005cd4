// Stores V8's compiled code for the hook bundle, with a checksum, since V8 crashes on a damaged cache.
import { readFileSync, rmSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { crc32 } from 'node:zlib';
import { statOf, writeAtomic } from '../lib/storage/files.ts';

const CHECKSUM_BYTES = 4;
/** A larger cache file is ignored. Real ones are several times smaller. */
const MAX_CACHE_BYTES = 4 << 20;

/** The checksum covers the source too, since V8 compares only its length. */
function checksumOf(source: Buffer, code: Buffer): number {
  return crc32(code, crc32(source));
}

/** Returns the cached code, or undefined if it is missing, unreadable, damaged or made from another source. */
export function readCodeCache(file: string, source: Buffer): Buffer | undefined {
  try {
    const stats = statSync(file);
    if (!stats.isFile() || stats.size > MAX_CACHE_BYTES) return undefined;
    const stored = readFileSync(file);
    const code = stored.subarray(0, -CHECKSUM_BYTES);
    return stored.readUInt32LE(code.length) === checksumOf(source, code) ? code : undefined;
  } catch {
    return undefined;
  }
}

/** Writes the cache, first deleting a file in the place of its folder, or a folder in the place of the file. */
export function writeCodeCache(file: string, source: Buffer, code: Buffer): void {
  const checksum = Buffer.alloc(CHECKSUM_BYTES);
  checksum.writeUInt32LE(checksumOf(source, code));
  if (statOf(dirname(file))?.isFile()) rmSync(dirname(file));
  else if (statOf(file)?.isDirectory()) rmSync(file, { recursive: true });
  writeAtomic(file, Buffer.concat([code, checksum]));
}
