// Appends lines to a log, and rotates it. One write with O_APPEND is atomic on a local disk, so this takes no lock.
import { constants, fstatSync, readSync, writeSync } from 'node:fs';
import { rename, statOf, unlessMissing, withFile, withFolder } from './files.ts';
import { NEWLINE } from './read-lines.ts';
import { checkedPath } from './symlink-guard.ts';

// O_NOFOLLOW refuses a log that is a link, whoever made the link.
const APPEND = constants.O_RDWR | constants.O_APPEND | constants.O_CREAT | (constants.O_NOFOLLOW ?? 0);

export interface Appended {
  size: number;
  /** The log ended in half a line. A newline was added after that half, so that it spoils no other line. */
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
    // Another process may be mid-write. An empty write waits for it, and the line is torn only if the size stays.
    writeSync(descriptor, '');
    const later = fstatSync(descriptor).size;
    if (later === size) return true;
    size = later;
  }
  return false;
}

/** Renames a log that is past the limit to `<file>.1`, replacing the last one. */
export function rotatePast(file: string, limitBytes: number): void {
  if ((statOf(file)?.size ?? 0) > limitBytes) unlessMissing(() => rename(checkedPath(file), `${file}.1`));
}
