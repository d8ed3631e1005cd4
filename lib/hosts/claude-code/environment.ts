// The host's folders and environment variables.
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { homeFolder } from '../../project/paths.ts';
import { shellWord } from '../../util/text.ts';

export const CONFIG_FOLDER_VARIABLE = 'CLAUDE_CONFIG_DIR';

export function hostConfigFolder(): string {
  return process.env[CONFIG_FOLDER_VARIABLE] || join(homeFolder(), '.claude');
}

export function personalSkillsFolder(): string {
  return join(hostConfigFolder(), 'skills');
}

export function launchFolder(): string | undefined {
  return process.env.CLAUDE_PROJECT_DIR || undefined;
}

/** Set when the agent, and not a person at a terminal, runs our command. */
export function currentSession(): string | undefined {
  return process.env.CLAUDE_CODE_SESSION_ID || undefined;
}

/** Writes to the file that the Bash tool sources before each command. The host names it to SessionStart hooks only. */
export function extendAgentPath(folder: string): void {
  const file = process.env.CLAUDE_ENV_FILE;
  const forBash = folder.replace(/^([A-Za-z]):\\(.*)/, (_, drive, rest) => `/${drive}/${rest.replaceAll('\\', '/')}`);
  if (file) appendFileSync(file, `export PATH="$PATH":${shellWord(forBash)}\n`);
}

/** Goes by the entry point that the host names. `claude -p` and the SDK name theirs `sdk-…`. */
export function isPersonPresent(): boolean {
  return /^(?:cli|claude-vscode|claude-desktop)$/.test(process.env.CLAUDE_CODE_ENTRYPOINT ?? '');
}

export function isHeadless(): boolean {
  return process.env.CLAUDE_CODE_ENTRYPOINT?.startsWith('sdk-') ?? false;
}
