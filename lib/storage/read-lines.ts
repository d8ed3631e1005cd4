// Reads logs and transcripts by the line, from an offset or from the end, without loading the whole file.
import { existsSync, readSync } from 'node:fs';
import { parseJson } from '../util/json.ts';
import { READ_FLAGS, statOf, unlessMissing, withFile } from './files.ts';

const CHUNK_BYTES = 1 << 20;
/** A longer line is skipped. The largest real ones, with pasted images, are about a tenth of this. */
const MAX_LINE_BYTES = 64 << 20;
export const NEWLINE = 0x0a;

interface LineVisitor {
  /** Receives one line, in a buffer that is reused after the call. Return `false` to stop. */
  line(bytes: Buffer, terminated: boolean): boolean | undefined;
  oversized?(): void;
  onBytes?(count: number): void;
}

/** Visits a file's lines from a byte offset, holding no more than a chunk or one line in memory. */
export function forEachLine(file: string, visitor: LineVisitor, from = 0, chunkBytes = CHUNK_BYTES): void {
  withFile(file, READ_FLAGS, (descriptor, size) => {
    let buffer = Buffer.allocUnsafe(Math.max(1, Math.min(chunkBytes, size - from + 1)));
    let position = from;
    let held = 0;
    let skipping = false;
    for (;;) {
      const read = readSync(descriptor, buffer, held, buffer.length - held, position);
      position += read;
      visitor.onBytes?.(read);
      const filled = buffer.subarray(0, held + read);
      if (read === 0) {
        if (held > 0 && !skipping) visitor.line(filled, false);
        return;
      }
      let start = 0;
      for (let end = filled.indexOf(NEWLINE, held); end !== -1; end = filled.indexOf(NEWLINE, start)) {
        if (!skipping && end > start && visitor.line(filled.subarray(start, end), true) === false) return;
        skipping = false;
        start = end + 1;
      }
      held = filled.length - start;
      if (held < buffer.length) {
        buffer.copyWithin(0, start, filled.length);
      } else if (held < MAX_LINE_BYTES) {
        buffer = Buffer.concat([buffer], Math.min(held * 4, MAX_LINE_BYTES));
      } else {
        if (!skipping) visitor.oversized?.();
        skipping = true;
        held = 0;
      }
    }
  });
}

/** Visits the JSON value of each whole line, or undefined for a damaged one. Returns the offset to go on from. */
export function forEachRecord(file: string, visit: (record: unknown) => void, from = 0): number {
  let end = statOf(file)?.size ?? 0;
  const line = (bytes: Buffer, terminated: boolean): undefined => {
    const text = bytes.toString('utf8').trim();
    const record = parseJson(text);
    if (record === undefined && !terminated) end -= bytes.length;
    else if (text !== '') visit(record);
  };
  if (end > from) forEachLine(file, { line }, from);
  return end;
}

/** The end of a file, from the first line that starts within its last `bytes`. Empty if there is no file. */
export function tailText(file: string, bytes: number): string {
  const read = (descriptor: number, size: number): string => {
    const from = Math.max(0, size - bytes);
    // The buffer has room to spare, so that lines appended since the size was taken are read whole.
    const buffer = Buffer.allocUnsafe(size - from + 4096);
    const text = buffer.toString('utf8', 0, readSync(descriptor, buffer, 0, buffer.length, from));
    return from === 0 ? text : text.slice(text.indexOf('\n') + 1);
  };
  return (existsSync(file) && unlessMissing(() => withFile(file, READ_FLAGS, read))) || '';
}

/** The whole lines within a file's last `bytes`. */
export function tailLines(file: string, bytes: number): string[] {
  return tailText(file, bytes).split('\n').slice(0, -1).filter(Boolean);
}
