// Finds Codex's transcripts, and groups them into sessions. All projects share one tree, so each file's first line decides.
import { dirname, join, sep } from 'node:path';
import { listFolder, statOf } from '../../storage/files.ts';
import { tailLines } from '../../storage/read-lines.ts';
import { ignoreErrors } from '../../util/errors.ts';
import { parseJson, textAt } from '../../util/json.ts';
import { once } from '../../util/once.ts';
import { isWithin, toPortable } from '../../util/portable-path.ts';
import { compareText } from '../../util/text.ts';
import { MAIN_AGENT } from '../activity.ts';
import type { SessionFiles, SessionIndex, TranscriptFolder } from '../host.ts';
import { filesBelow, oldestFirst, TRANSCRIPT_EXTENSION } from '../session-files.ts';
import { codexHome } from './environment.ts';
import { readThread, startFolderOf, type Thread } from './thread.ts';

const PLAIN_OR_COMPRESSED = /\.jsonl(?:\.zst)?$/i;
const TAIL_BYTES = 16 * 1024;
const THREADS_IN_A_GLANCE = 3;

type ThreadFile = Thread & { path: string };

export function sessionTrees(): string[] {
  return ['sessions', 'archived_sessions'].map((name) => join(codexHome(), name));
}

export function sessionIndex(): SessionIndex {
  const files = once(() =>
    sessionTrees().flatMap((tree) => ignoreErrors(() => filesBelow(tree, PLAIN_OR_COMPRESSED)) ?? []),
  );
  const folders = once(() => foldersOf(files().filter((path) => TRANSCRIPT_EXTENSION.test(path))));
  return {
    folders,
    startedIn(roots) {
      const portable = roots.map(toPortable);
      const own = folders().filter(({ startFolder }) => portable.some((root) => isWithin(root, startFolder)));
      return groupSessions(own.flatMap(({ transcripts }) => transcripts));
    },
    compressedFiles: () => files().filter((path) => !TRANSCRIPT_EXTENSION.test(path)).length,
  };
}

function foldersOf(files: readonly string[]): (TranscriptFolder & { transcripts: string[] })[] {
  const byFolder = new Map<string, string[]>();
  for (const path of files) {
    // A file that cannot be read is most likely another project's, and must not stop this one's scan.
    const folder = ignoreErrors(() => startFolderOf(path));
    if (folder) (byFolder.get(folder) ?? byFolder.set(folder, []).get(folder))?.push(path);
  }
  return [...byFolder].map(([startFolder, transcripts]) => ({
    startFolder,
    transcripts,
    mainTranscripts: () => threadsIn(transcripts).flatMap(({ parent, path }) => (parent ? [] : path)),
    sessions: () => groupSessions(transcripts),
    glance: () => ({
      branches: threadsIn(transcripts.slice(0, THREADS_IN_A_GLANCE)).flatMap(({ branch }) => branch ?? []),
      paths: [],
    }),
  }));
}

function threadsIn(files: readonly string[]): ThreadFile[] {
  return files.flatMap((path) => {
    const thread = ignoreErrors(() => readThread(path));
    return thread ? { ...thread, path } : [];
  });
}

/** Makes a function that lists a thread's id, then its parent's, and so on up to its session's. */
function lineageAmong(threads: readonly Thread[]): (thread: Thread) => string[] {
  const parents = new Map(threads.map(({ id, parent }) => [id, parent]));
  return ({ id }) => {
    const lineage = [id];
    for (let next = parents.get(id); next && !lineage.includes(next); next = parents.get(next)) lineage.push(next);
    return lineage;
  };
}

/** A subagent belongs to its parent's session. A fork is a session of its own, and sorts after its original. */
export function groupSessions(files: readonly string[]): SessionFiles[] {
  const threads = threadsIn(files).sort(
    (a, b) => Number(a.isSubagent) - Number(b.isSubagent) || compareText(a.at, b.at) || compareText(a.path, b.path),
  );
  const lineageOf = lineageAmong(threads);
  const sessions = new Map<string, SessionFiles>();
  for (const thread of threads) {
    const { path, at, startFolder, branch, commit } = thread;
    const id = lineageOf(thread).at(-1) ?? thread.id;
    const session: SessionFiles = sessions.get(id) ?? {
      ...{ id, host: 'codex', files: [], bytes: 0, startFolder, startedAt: at, endedAt: endOf(path) ?? at },
      ...{ branches: branch ? [branch] : [], startCommit: commit },
    };
    sessions.set(id, session);
    session.files.push({ host: 'codex', path, agent: thread.isSubagent ? thread.id : MAIN_AGENT });
    session.bytes += statOf(path)?.size ?? 0;
  }
  return [...sessions.values()].sort(oldestFirst);
}

function endOf(file: string): string | undefined {
  return textAt(parseJson(tailLines(file, TAIL_BYTES).at(-1) ?? ''), 'timestamp');
}

/** Finds the subagents of these threads. They lie beside them, or in the tree's folder of a later day. */
export function subagentTranscripts(transcripts: readonly string[]): string[] {
  const named = threadsIn(transcripts);
  const folders = [...new Set(named.map(({ path }) => dirname(path)))].sort(compareText);
  const beside = folders.flatMap((folder) =>
    (ignoreErrors(() => listFolder(folder)) ?? []).map((name) => join(folder, name)),
  );
  const later = sessionTrees().flatMap((tree) => {
    const firstDay = folders.find((folder) => folder.startsWith(tree + sep));
    return firstDay ? filesBelow(tree).filter((path) => path > firstDay) : [];
  });
  const nearby = threadsIn([...new Set([...beside, ...later])].filter((path) => TRANSCRIPT_EXTENSION.test(path)));
  const [ids, lineageOf] = [new Set(named.map(({ id }) => id)), lineageAmong(nearby)];
  return nearby.filter((thread) => lineageOf(thread).some((id, at) => at > 0 && ids.has(id))).map(({ path }) => path);
}
