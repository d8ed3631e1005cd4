// Ties a cache to the log that it was made from, so that a deleted, emptied or replaced log is noticed.
import { readSync } from 'node:fs';
import { shortHash } from '../util/hash.ts';
import { READ_FLAGS, unlessMissing, withFile } from './files.ts';

/** How many bytes a mark hashes. Records carry ids and times, so this much tells one log from another. */
const ENDING_BYTES = 1024;

export interface LogMark {
  /** How much of the log the cache covers. */
  bytes: number;
  /** A hash of the end of that part. */
  ending: string;
}

export function markLog(file: string, bytes: number): LogMark {
  const ending = Buffer.alloc(Math.min(bytes, ENDING_BYTES));
  const read = (descriptor: number): number => readSync(descriptor, ending, 0, ending.length, bytes - ending.length);
  const length = bytes > 0 ? unlessMissing(() => withFile(file, READ_FLAGS, read)) : 0;
  return { bytes, ending: shortHash(ending.subarray(0, length ?? 0)) };
}

/** Whether the log still holds what was marked. It may have grown since. */
export function holdsMark(file: string, mark: LogMark | undefined): boolean {
  return !!mark && Number.isInteger(mark.bytes) && mark.bytes >= 0 && markLog(file, mark.bytes).ending === mark.ending;
}
