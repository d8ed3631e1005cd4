// Cures zsh's refusals by giving the agent's shell two options. A file in the user's own folder switches that on.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Pain } from '../../pain/ledger/tally.ts';
import { atlasHome } from '../../project/paths.ts';

/** This runs before each of the agent's commands and nobody approves it, so it is fixed text. */
export const ZSH_OPTIONS_LINE = 'if [ -n "$ZSH_VERSION" ]; then setopt no_nomatch no_equals; fi';

/** Only whether the file exists matters. Its text is never run. */
export const ZSH_SWITCH_TEXT = [
  "While this file exists, spiral-atlas has the agent's shell, and not yours, run this before each command:",
  ZSH_OPTIONS_LINE,
];

export function zshSwitchFile(): string {
  return join(atlasHome(), 'zsh-options');
}

export function hasZshOptions(): boolean {
  return existsSync(zshSwitchFile());
}

export function isCuredByZshOptions({ kind, subject: { cause } }: Pain): boolean {
  return kind === 'bad-command' && (cause === 'unquoted' || cause === 'equals');
}
