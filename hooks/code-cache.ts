// V8's compiled code for the hook bundle, followed by a checksum. V8 checks only the header, and crashes on a damaged body.
import { readFileSync, rmSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { crc32 } from 'node:zlib';
import { statOf, writeWhole } from '../lib/storage/files.ts';

const CHECKSUM_BYTES = 4;
/** Several times the largest cache. */
const MAX_CACHE_BYTES = 4 << 20;

/** The checksum covers the source too, since V8 compares only its length. */
function checksumOf(source: Buffer, code: Buffer): number {
  return crc32(code, crc32(source));
}

/** Undefined for a cache that is missing, unreadable, damaged or made from another source. */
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

/** Replaces whatever stands in the place of the cache or of its folder. */
export function writeCodeCache(file: string, source: Buffer, code: Buffer): void {
  const checksum = Buffer.alloc(CHECKSUM_BYTES);
  checksum.writeUInt32LE(checksumOf(source, code));
  if (statOf(dirname(file))?.isFile()) rmSync(dirname(file));
  else if (statOf(file)?.isDirectory()) rmSync(file, { recursive: true });
  writeWhole(file, Buffer.concat([code, checksum]));
}
