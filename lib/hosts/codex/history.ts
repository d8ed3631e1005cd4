import { existsSync } from 'node:fs';
import type { HostHistory } from '../host.ts';
import { readTranscript } from './transcript.ts';
import { groupSessions, sessionIndex, sessionTrees, subagentTranscripts } from './transcript-files.ts';

export const codexHistory: HostHistory = {
  isInUse: () => sessionTrees().some((tree) => existsSync(tree)),
  index: sessionIndex,
  subagentTranscripts,
  groupSessions,
  readTranscript,
};
