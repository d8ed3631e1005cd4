import { formatReply } from '../hook-payload.ts';
import type { Host, HostInstructions } from '../host.ts';
import {
  extendAgentPath,
  hasSkill,
  isHeadless,
  isPersonPresent,
  launchFolder,
  prepareAgentShell,
} from './environment.ts';
import { parseHookInput } from './hook-input.ts';
import { instructions } from './instructions.ts';
import { recentBatches } from './parallel-calls.ts';
import { copyCommand, mayOfferPowerShell } from './powershell.ts';
import { decidesOurListing } from './skills-plugin.ts';
import { readTranscript } from './transcript.ts';
import { groupSessions, withSubagents } from './transcript-files.ts';
import { words } from './words.ts';

export const claudeCode: Host & { instructions: HostInstructions } = {
  name: 'claude-code',
  words,
  instructions,
  parseHookInput,
  formatReply,
  launchFolder,
  isPersonPresent,
  isHeadless,
  extendAgentPath,
  prepareAgentShell,
  powerShellCommand: (checkout) => (mayOfferPowerShell() ? copyCommand(checkout) : undefined),
  hasSkill,
  decidesOurListing,
  transcriptPaths: withSubagents,
  groupSessions,
  readTranscript,
  recentBatches,
};
