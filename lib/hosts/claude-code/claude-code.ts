import type { HookInput, HookReply, Host } from '../host.ts';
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
import { groupSessions, sessionsStartedIn, withSubagents } from './transcript-files.ts';

function formatReply({ event }: HookInput, { toModel, toUser }: HookReply): string {
  if (!toModel && !toUser) return '';
  return JSON.stringify({
    systemMessage: toUser || undefined,
    hookSpecificOutput: toModel ? { hookEventName: event, additionalContext: toModel } : undefined,
  });
}

export const claudeCode: Host = {
  name: 'claude-code',
  words: {
    title: 'Claude Code',
    shellTool: 'Bash',
    mcpListCommand: 'claude mcp list',
    brokenRipgrepAdvice:
      "If Claude Code's own copy is the broken one, ask the user to restart it with USE_BUILTIN_RIPGREP=0.",
  },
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
  sessionsStartedIn,
  groupSessions,
  readTranscript,
  recentBatches,
};
