import { readSync } from 'node:fs';
import { READ_FLAGS, withFile } from '../../storage/files.ts';
import { ignoreErrors } from '../../util/errors.ts';
import { formatReply } from '../hook-payload.ts';
import type { HookInput, Host } from '../host.ts';
import { parseHookInput } from './hook-input.ts';
import { instructions } from './instructions.ts';
import { recentBatches } from './live-calls.ts';
import { readTranscript } from './transcript.ts';
import { groupSessions, subagentTranscripts } from './transcript-files.ts';
import { words } from './words.ts';

const OPENING_BYTES = 4096;

/** Only the transcript's first line says that `codex exec` started the session. One that keeps none is such a run too. */
function isHeadless({ transcript }: HookInput): boolean {
  if (!transcript) return true;
  const opening = Buffer.alloc(OPENING_BYTES);
  ignoreErrors(() => withFile(transcript, READ_FLAGS, (file) => readSync(file, opening, 0, OPENING_BYTES, 0)));
  return /^.*"(?:source": ?"(?:exec|mcp)|originator": ?"codex_exec)"/.test(opening.toString());
}

export const codex: Host = {
  name: 'codex',
  words,
  instructions,
  parseHookInput,
  formatReply,
  launchFolder: () => process.cwd(),
  isPersonPresent: () => false,
  isHeadless,
  // A hook has no way to change the agent's shell, and there is no tool that loads a skill.
  extendAgentPath() {},
  prepareAgentShell() {},
  powerShellCommand: () => undefined,
  hasSkill: () => false,
  decidesOurListing: () => true,
  transcriptPaths: (transcript) => [transcript, ...subagentTranscripts([transcript])],
  groupSessions,
  readTranscript,
  recentBatches,
};
