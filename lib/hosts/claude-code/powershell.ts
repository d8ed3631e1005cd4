// How the agent reaches our command from the host's PowerShell tool.
//
// The host puts a plugin's `bin/` on that tool's PATH. Nothing can add a project's copy, since the env file is for Bash
// alone. So the copy is run by its whole path: a relative one would allow whatever lies there in another folder.
import { existsSync } from 'node:fs';
import { toPortable } from '../../util/portable-path.ts';

const COPY_SCRIPT = '.claude/spiral-atlas/dist/atlas.cjs';

/** Matches the start of a permission rule for a project's copy, wherever the project was when it was written. */
export const COPY_RULE_START = /^PowerShell\(node '.*\/\.claude\/spiral-atlas\/dist\/atlas\.cjs'(?= )/;

/** Puts our name for the words that run a project's copy, so that our own commands are recognised in either form. */
export function withOurName(command: string): string {
  return command.replace(/\bnode '(?:[^'\n]|''){1,500}\/\.claude\/spiral-atlas\/dist\/atlas\.cjs'/g, 'spiral-atlas');
}

export function mayOfferPowerShell(): boolean {
  const choice = process.env.CLAUDE_CODE_USE_POWERSHELL_TOOL;
  return choice ? !/^(?:0|false|no|off)$/i.test(choice) : process.platform === 'win32';
}

export function hasProjectCopy(root: string): boolean {
  return existsSync(`${root}/${COPY_SCRIPT}`);
}

/** The words that run a project's copy. Worktrees use the main checkout's if it has one, so that one rule serves all. */
export function copyCommand({ root, mainRoot }: { root: string; mainRoot: string }): string {
  const script = `${toPortable(hasProjectCopy(mainRoot) ? mainRoot : root)}/${COPY_SCRIPT}`;
  return `node '${script.replace(/['‘’]/g, '$&$&')}'`;
}
