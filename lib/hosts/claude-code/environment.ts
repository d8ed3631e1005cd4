// The host's folders and environment variables.

import { appendFileSync, existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { shellQuote } from '../../util/text.ts';

export const CONFIG_FOLDER_VARIABLE = 'CLAUDE_CONFIG_DIR';
export const LAUNCH_FOLDER_VARIABLE = 'CLAUDE_PROJECT_DIR';

export function hostConfigFolder(): string {
  return process.env[CONFIG_FOLDER_VARIABLE] || join(homedir(), '.claude');
}

export function personalSkillsFolder(): string {
  return join(hostConfigFolder(), 'skills');
}

export function hasSkill(name: string, root: string): boolean {
  const isIn = (folder: string): boolean =>
    existsSync(join(folder, 'skills', name, 'SKILL.md')) ||
    existsSync(join(folder, 'commands', `${name.replaceAll(':', '/')}.md`));
  return isIn(join(root, '.claude')) || isIn(hostConfigFolder());
}

export function launchFolder(): string | undefined {
  return process.env[LAUNCH_FOLDER_VARIABLE] || undefined;
}

/** The id of the session whose agent runs our command. Undefined when a person runs it at a terminal. */
export function currentSession(): string | undefined {
  return process.env.CLAUDE_CODE_SESSION_ID || undefined;
}

/** Whether what our command prints goes to an agent. */
export function isReadByAgent(): boolean {
  return currentSession() !== undefined;
}

/** Adds a line to a file that runs before each Bash call. The host names the file to SessionStart hooks only. */
export function prepareAgentShell(line: string): void {
  const file = process.env.CLAUDE_ENV_FILE;
  if (file) appendFileSync(file, `${line}\n`);
}

export function extendAgentPath(folder: string): void {
  const forBash = folder.replace(/^([A-Za-z]):\\(.*)/, (_, drive, rest) => `/${drive}/${rest.replaceAll('\\', '/')}`);
  prepareAgentShell(`export PATH="$PATH":${shellQuote(forBash)}`);
}

/** Whether the host was started as the CLI, the editor extension or the desktop app, and not by `-p` or the SDK. */
export function isPersonPresent(): boolean {
  return /^(?:cli|claude-vscode|claude-desktop(?:-3p)?)$/.test(process.env.CLAUDE_CODE_ENTRYPOINT ?? '');
}

export function isHeadless(): boolean {
  return process.env.CLAUDE_CODE_ENTRYPOINT?.startsWith('sdk-') ?? false;
}

/** Whether this process runs in the sandbox that the host puts around an agent's commands. Hooks never do. */
export function isInHostSandbox(): boolean {
  return !!process.env.SANDBOX_RUNTIME;
}
