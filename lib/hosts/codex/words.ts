import type { HostWords } from '../host.ts';

export const words: HostWords = {
  title: 'Codex',
  mcpListCommand: 'codex mcp list',
  brokenRipgrepAdvice: "If Codex's own copy is the broken one, ask the user to reinstall Codex.",
  hasOurCommands: false,
};
