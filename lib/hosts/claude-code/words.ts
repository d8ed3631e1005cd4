import type { HostWords } from '../host.ts';

export const words: HostWords = {
  title: 'Claude Code',
  mcpListCommand: 'claude mcp list',
  brokenRipgrepAdvice:
    "If Claude Code's own copy is the broken one, ask the user to restart it with USE_BUILTIN_RIPGREP=0.",
  hasOurCommands: true,
};
