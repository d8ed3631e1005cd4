// Reads the first line of a transcript. Codex writes one file for each thread: a session, a fork or a subagent.
import { readSync } from 'node:fs';
import { READ_FLAGS, withFile } from '../../storage/files.ts';
import { forEachLine } from '../../storage/read-lines.ts';
import { type Fields, fieldsOf, parseJson, stringOf, textAt, valueAt } from '../../util/json.ts';
import { toPortable } from '../../util/portable-path.ts';
import { plainPath } from './environment.ts';

const OPENING_BYTES = 2048;
const LINE_BYTES = 32 * 1024;

export interface Thread {
  id: string;
  at: string;
  /** With `/`. Empty in the earliest format, which names none. */
  startFolder: string;
  isSubagent: boolean;
  /** The thread that started this subagent. A review has none. */
  parent?: string;
  forkedFrom?: string;
  branch?: string;
  commit?: string;
  /** Whether each command has a record of its own, also where a script ran it. */
  recordsCommands: boolean;
}

/** Undefined for a file that is not Codex's. */
export function readThread(file: string): Thread | undefined {
  let first: Fields | undefined;
  const line = (bytes: Buffer): boolean => {
    const text = bytes.toString('utf8').trim();
    first = fieldsOf(parseJson(text));
    return text === '';
  };
  forEachLine(file, { line }, 0, LINE_BYTES);
  return first && threadOf(first);
}

function threadOf(line: Fields): Thread | undefined {
  const isEarliestFormat = line.type === undefined && 'instructions' in line && 'timestamp' in line;
  const meta = line.type === 'session_meta' ? fieldsOf(line.payload) : isEarliestFormat ? line : undefined;
  const id = stringOf(meta?.id);
  if (!meta || !id) return undefined;
  const isSubagent = fieldsOf(meta.source) !== undefined && valueAt(meta.source, 'custom') === undefined;
  const parent =
    textAt(meta.source, 'subagent', 'thread_spawn', 'parent_thread_id') ??
    stringOf(meta.parent_thread_id) ??
    stringOf(meta.session_id);
  return {
    id,
    at: stringOf(meta.timestamp) ?? stringOf(line.timestamp) ?? '',
    startFolder: folderOf(meta.cwd),
    isSubagent,
    parent: isSubagent && parent !== id ? parent : undefined,
    forkedFrom: stringOf(meta.forked_from_id),
    branch: textAt(meta.git, 'branch'),
    commit: /^[0-9a-f]{7,64}$/.exec(textAt(meta.git, 'commit_hash') ?? '')?.[0],
    recordsCommands: meta.history_mode === 'paginated',
  };
}

function folderOf(cwd: unknown): string {
  return typeof cwd === 'string' && cwd !== '' ? toPortable(plainPath(cwd)) : '';
}

/** A thread's start folder, from one small read. The rest of the first line is the host's long prompt. */
export function startFolderOf(file: string): string | undefined {
  const buffer = Buffer.allocUnsafe(OPENING_BYTES);
  const read = withFile(file, READ_FLAGS, (descriptor) => readSync(descriptor, buffer, 0, OPENING_BYTES, 0));
  const cwd = /"session_meta".*?"cwd": ?("(?:[^"\\]|\\.)*")/.exec(buffer.toString('utf8', 0, read))?.[1];
  return cwd ? folderOf(parseJson(cwd)) : readThread(file)?.startFolder;
}
