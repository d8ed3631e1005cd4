import type { HostWords } from '../host.ts';
import { mayOfferPowerShell } from './powershell.ts';

export const words: HostWords = {
  title: 'Claude Code',
  // "Bash" stays where it is true, since the ids of recovery options that wait for approval come from their words.
  get shellTool() {
    return mayOfferPowerShell() ? 'the shell' : 'Bash';
  },
  mcpListCommand: 'claude mcp list',
  brokenRipgrepAdvice:
    "If Claude Code's own copy is the broken one, ask the user to restart it with USE_BUILTIN_RIPGREP=0.",
  hasOurCommands: true,
};
