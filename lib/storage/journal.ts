// A write to several files that survives a kill. The journal is the commit point: once it is there, whichever hook or
// command runs next finishes the write.
import { join } from 'node:path';
import { applyChanges, type FileChange, PartialWriteError, sameBytes, writeOrRemove } from './changes.ts';
import { readBytes, readCache, remove, statOf, writeCache } from './files.ts';
import { appendLines } from './line-log.ts';
import { isRunning } from './lock.ts';
import { tailText } from './read-lines.ts';

/** After this long, a running process with the writer's id is taken to be another process. */
const MAX_WRITE_MS = 10_000;

/** A line to append to a log along with the changes. It is written last, since it cannot be taken back. */
export interface LogAppend {
  file: string;
  line: string;
}

interface Journal {
  v: 1;
  seal: string;
  pid: number;
  atMs: number;
  /** Contents are in base64. */
  changes: { file: string; before?: string; after?: string; executable?: boolean }[];
  appendix?: LogAppend;
}

function journalIn(folder: string): string {
  return join(folder, 'journal.json');
}

/** Identifies the folder, so that a journal in a copy of the project is ignored: it names the original's files. */
function folderIdOf(folder: string): string {
  const stats = statOf(folder);
  return `${stats?.ino} ${stats?.birthtimeMs}`;
}

/** Applies the changes under a journal in `folder`. The caller holds the ledger's lock, so there is one at a time. */
export function applyJournalled(folder: string, changes: readonly FileChange[], appendix?: LogAppend): void {
  const file = journalIn(folder);
  writeCache(file, {
    v: 1,
    seal: folderIdOf(folder),
    pid: process.pid,
    atMs: Date.now(),
    changes: changes.map((change) => ({
      ...change,
      before: change.before?.toString('base64'),
      after: change.after?.toString('base64'),
    })),
    appendix,
  } satisfies Journal);
  try {
    applyChanges(changes, () => appendix && appendLines(appendix.file, [appendix.line]));
  } catch (error) {
    // What could not be put back is left for the next run to finish.
    if (!(error instanceof PartialWriteError)) remove(file);
    throw error;
  }
  remove(file);
}

/** Finishes a write that was killed. If one of its files has been edited since, it undoes the write instead. */
export function finishInterruptedWrite(folder: string): void {
  const journal = readCache<Journal>(journalIn(folder));
  if (journal?.v !== 1 || journal.seal !== folderIdOf(folder)) return;
  if (isRunning(journal.pid) && Math.abs(Date.now() - journal.atMs) < MAX_WRITE_MS) return;

  const decode = (content?: string): Buffer | undefined =>
    content === undefined ? undefined : Buffer.from(content, 'base64');
  const changes = journal.changes.map((change) => ({
    ...change,
    before: decode(change.before),
    after: decode(change.after),
  }));
  const filesAt = (side: 'before' | 'after'): FileChange[] =>
    changes.filter((change) => sameBytes(readBytes(change.file), change[side]));
  const [waiting, written] = [filesAt('before'), filesAt('after')];
  const { appendix } = journal;
  const isComplete = appendix && tailText(appendix.file, 1 << 20).includes(`${appendix.line}\n`);
  if (!isComplete && waiting.length + written.length >= changes.length) {
    for (const change of waiting) writeOrRemove(change, change.after);
    if (appendix) appendLines(appendix.file, [appendix.line]);
  } else if (!isComplete) {
    for (const change of written) writeOrRemove(change, change.before);
  }
  // A kill between writing a temporary file and renaming it leaves that file behind.
  for (const { file } of changes) remove(`${file}.${journal.pid}.tmp`);
  remove(journalIn(folder));
}
