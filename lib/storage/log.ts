// Append-only JSON Lines. One write with O_APPEND is atomic on a local disk, so appending takes no lock.
import { constants, existsSync, fstatSync, readSync, renameSync, writeSync } from 'node:fs';
import { READ, statOf, unlessMissing, withFile, withFolder } from './files.ts';
import { forEachLine, NEWLINE, tailOf } from './lines.ts';
import { confined } from './links.ts';

// No log of ours is a link, whoever made it.
const APPEND = constants.O_RDWR | constants.O_APPEND | constants.O_CREAT | (constants.O_NOFOLLOW ?? 0);

export interface Appended {
  size: number;
  /** The log ended in half a line, which is now closed so that it spoils no other. */
  wasTorn: boolean;
}

export function appendLines(file: string, lines: readonly string[]): Appended {
  return withFolder(file, () =>
    withFile(file, APPEND, (descriptor) => {
      const wasTorn = endsMidLine(descriptor);
      writeSync(descriptor, `${wasTorn ? '\n' : ''}${lines.join('\n')}\n`);
      return { size: fstatSync(descriptor).size, wasTorn };
    }),
  );
}

function endsMidLine(descriptor: number): boolean {
  const last = Buffer.alloc(1);
  let size = fstatSync(descriptor).size;
  while (size > 0) {
    readSync(descriptor, last, 0, 1, size - 1);
    if (last[0] === NEWLINE) return false;
    // Another process may be in the middle of its write: the line is torn only if the file stands still.
    writeSync(descriptor, '');
    const later = fstatSync(descriptor).size;
    if (later === size) return true;
    size = later;
  }
  return false;
}

/** Keeps a log under twice the limit: the current file and one predecessor, `<file>.1`. */
export function rotatePast(file: string, limitBytes: number): void {
  if ((statOf(file)?.size ?? 0) > limitBytes) unlessMissing(() => renameSync(confined(file), `${file}.1`));
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Visits each whole line's value, which is undefined for a damaged one. Returns the offset to go on from. */
export function forEachRecord(file: string, visit: (record: unknown) => void, from = 0): number {
  let end = statOf(file)?.size ?? 0;
  if (end <= from) return end;
  forEachLine(
    file,
    {
      line(bytes, terminated) {
        const text = bytes.toString('utf8').trim();
        const record = parseJson(text);
        if (record === undefined && !terminated) end -= bytes.length;
        else if (text !== '') visit(record);
        return true;
      },
    },
    from,
  );
  return end;
}

/** Valid until the next tail is read. */
export function tailBytes(file: string, bytes: number): Buffer | undefined {
  if (!existsSync(file)) return undefined;
  return unlessMissing(() => withFile(file, READ, (descriptor) => tailOf(descriptor, bytes)));
}

export function tailText(file: string, bytes: number): string {
  return tailBytes(file, bytes)?.toString() ?? '';
}

/** The whole lines within a log's last `bytes`. */
export function tailLines(file: string, bytes: number): string[] {
  return tailText(file, bytes).split('\n').slice(0, -1).filter(Boolean);
}
