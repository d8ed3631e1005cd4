// Lists the deleted folders in which sessions started, and that no checkout holds. Each is read only when asked for,
// and once, however many repositories ask.
import type { SessionFiles, TranscriptFolder } from '../../hosts/host.ts';
import { ignoreErrors } from '../../util/errors.ts';
import { once } from '../../util/once.ts';
import { readTraces, type SessionTraces } from './session-traces.ts';
import { startFolderState } from './start-folders.ts';

export interface TracedSession {
  session: SessionFiles;
  traces: SessionTraces;
}

export interface DeletedFolder {
  startFolder: string;
  glance(): ReturnType<TranscriptFolder['glance']>;
  sessions(): TracedSession[];
}

export function deletedFolders(folders: readonly TranscriptFolder[]): DeletedFolder[] {
  return folders
    .filter(({ startFolder }) => isOrphaned(startFolder))
    .map((folder) => ({
      startFolder: folder.startFolder,
      glance: once(folder.glance),
      sessions: once(() => tracedSessions(folder)),
    }));
}

function isOrphaned(startFolder: string): boolean {
  const { isGone, checkout } = startFolderState(startFolder);
  return isGone && !checkout;
}

function tracedSessions(folder: TranscriptFolder): TracedSession[] {
  const traced: TracedSession[] = [];
  // The folder may be another project's, so one that cannot be read stops nothing.
  ignoreErrors(() => {
    for (const session of folder.sessions())
      if (session.startFolder !== '' && isOrphaned(session.startFolder))
        traced.push({ session, traces: readTraces(session) });
  });
  return traced;
}
