// A write to several files that survives a kill. The journal is the commit point: once it is there, whichever hook or
// command runs next finishes the write.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { applyChanges, type FileChange, PartlyWritten, put, sameBytes } from '../storage/changes.ts';
import { readBytes, readCache, remove, statOf, writeCache } from '../storage/files.ts';
import { isRunning } from '../storage/lock.ts';
import { appendLines, tailText } from '../storage/log.ts';
import type { Project } from './project.ts';

/** A writer that is still there after this long is taken for another process with the same id. */
const WRITER_MS = 10_000;

/** A line for an append-only log. It goes last, since it cannot be taken back. */
export interface Appendix {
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
  appendix?: Appendix;
}

function journalIn(folder: string): string {
  return join(folder, 'journal.json');
}

/** Ties a journal to the folder that it was written in. In a copy of the project it would name the original's files. */
function sealOf(folder: string): string {
  const stats = statOf(folder);
  return `${stats?.ino} ${stats?.birthtimeMs}`;
}

/** The caller holds the ledger's lock, which keeps it to one journal at a time. */
export function applyJournalled(project: Project, changes: readonly FileChange[], appendix?: Appendix): void {
  const file = journalIn(project.local());
  writeCache(file, {
    v: 1,
    seal: sealOf(project.local()),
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
    if (!(error instanceof PartlyWritten)) remove(file);
    throw error;
  }
  remove(file);
}

/** Finishes a write that was killed. If one of its files has been edited since, it undoes the write instead. */
export function finishInterruptedWrite(project: Project, folder: string = project.local()): void {
  if (!existsSync(journalIn(folder))) return;
  const journal = readCache<Journal>(journalIn(folder));
  if (journal?.v !== 1 || journal.seal !== sealOf(folder)) return;
  if (isRunning(journal.pid) && Math.abs(Date.now() - journal.atMs) < WRITER_MS) return;

  const decode = (content?: string): Buffer | undefined =>
    content === undefined ? undefined : Buffer.from(content, 'base64');
  const changes = journal.changes.map((change) => ({
    ...change,
    before: decode(change.before),
    after: decode(change.after),
  }));
  const holding = (side: 'before' | 'after'): FileChange[] =>
    changes.filter((change) => sameBytes(readBytes(change.file), change[side]));
  const [waiting, written] = [holding('before'), holding('after')];
  const { appendix } = journal;
  const isComplete = appendix && tailText(appendix.file, 1 << 20).includes(`${appendix.line}\n`);
  if (!isComplete && waiting.length + written.length >= changes.length) {
    for (const change of waiting) put(change, change.after);
    if (appendix) appendLines(appendix.file, [appendix.line]);
  } else if (!isComplete) {
    for (const change of written) put(change, change.before);
  }
  // A kill between writing a draft and renaming it leaves the draft behind.
  for (const { file } of changes) remove(`${file}.${journal.pid}.tmp`);
  remove(journalIn(folder));
}
