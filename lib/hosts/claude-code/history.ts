import { existsSync } from 'node:fs';
import { once } from '../../util/once.ts';
import type { HostHistory } from '../host.ts';
import { readTranscript } from './transcript.ts';
import {
  groupSessions,
  projectsFolder,
  sessionsStartedIn,
  transcriptFolders,
  withSubagents,
} from './transcript-files.ts';

export const claudeCodeHistory: HostHistory = {
  isInUse: () => existsSync(projectsFolder()),
  index: () => ({ folders: once(transcriptFolders), startedIn: sessionsStartedIn, compressedFiles: () => 0 }),
  subagentTranscripts: (transcripts) => transcripts.flatMap((transcript) => withSubagents(transcript).slice(1)),
  groupSessions,
  readTranscript,
};
