// A write to several files that survives a kill. The journal is the commit point: once it is there, whichever hook or
// command runs next finishes the write.
import { existsSync, rmSync } from 'node:fs';
import { applyChanges, type FileChange, put, sameBytes } from './changes.ts';
import { readBytes, readCache, statOf, writeCache } from './files.ts';
import { isRunning } from './lock.ts';
import { appendLines, tailText } from './log.ts';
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

function journalFile(project: Project): string {
  return project.local('journal.json');
}

/** A cloned repository could ship a journal that names any file, but it cannot know this. */
function sealOf(project: Project): string {
  const stats = statOf(project.local());
  return `${stats?.ino} ${stats?.birthtimeMs}`;
}

/** The caller holds the ledger's lock, which keeps it to one journal at a time. */
export function applyJournalled(project: Project, changes: readonly FileChange[], appendix?: Appendix): void {
  writeCache(journalFile(project), {
    v: 1,
    seal: sealOf(project),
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
  } finally {
    rmSync(journalFile(project), { force: true });
  }
}

/** Finishes a write that was killed. If one of its files has been edited since, it undoes the write instead. */
export function finishInterruptedWrite(project: Project): void {
  if (!existsSync(journalFile(project))) return;
  const journal = readCache<Journal>(journalFile(project));
  if (journal?.v !== 1 || journal.seal !== sealOf(project)) return;
  if (isRunning(journal.pid) && Date.now() - journal.atMs < WRITER_MS) return;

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
  for (const { file } of changes) rmSync(`${file}.${journal.pid}.tmp`, { force: true });
  rmSync(journalFile(project), { force: true });
}
