import { fstatSync, readSync } from 'node:fs';
import { READ, withFile } from './files.ts';

const CHUNK_BYTES = 1 << 20;
/** A longer line is passed over. The largest real ones, with pasted images, are about a tenth of this. */
const MAX_LINE_BYTES = 64 << 20;
export const NEWLINE = 0x0a;

export interface LineVisitor {
  /** The buffer is reused after the call. Return `false` to stop. */
  line(bytes: Buffer, terminated: boolean): boolean | undefined;
  oversized?(): void;
  onBytes?(count: number): void;
}

/** Visits a file's lines from a byte offset, holding no more than a chunk or one line in memory. */
export function forEachLine(file: string, visitor: LineVisitor, from = 0, chunkBytes = CHUNK_BYTES): void {
  withFile(file, READ, (descriptor, size) => {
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

/** Reused, since touching fresh memory is most of the cost of a read. */
let tailRoom: Buffer | undefined;

/** The end of an open file, from the first line start within the last `bytes`. The next call overwrites it. */
export function tailOf(descriptor: number, bytes: number): Buffer {
  const { size } = fstatSync(descriptor);
  const from = Math.max(0, size - bytes);
  // Room to spare, so that lines appended since the size was taken are read whole.
  const wanted = size - from + 4096;
  if (!tailRoom || tailRoom.length < wanted) tailRoom = Buffer.allocUnsafe(wanted);
  const filled = tailRoom.subarray(0, readSync(descriptor, tailRoom, 0, wanted, from));
  return from === 0 ? filled : filled.subarray(filled.indexOf(NEWLINE) + 1);
}
