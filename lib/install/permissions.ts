// Permission rules that let the agent run the commands that our skills call for, without a prompt. None of those
// commands approves, deletes evidence, spends money, or installs what the user has not approved.

import { ignoredAmong } from '../git/ignore-rules.ts';
import { copyCommand, hasProjectCopy } from '../hosts/claude-code/powershell.ts';
import { LOCAL_SETTINGS, withAllowedCommands, withoutAllowedCommands } from '../hosts/claude-code/settings.ts';
import { withoutSkillsPlugin, withSkillsPlugin } from '../hosts/claude-code/unlisted-skills.ts';
import { excludeFile } from '../project/private-files/keep-out-of-git.ts';
import type { Project } from '../project/project.ts';
import { changeTo, type FileChange, planTextEdit } from '../storage/changes.ts';
import { readText } from '../storage/files.ts';
import { leadsOutside } from '../storage/symlink-guard.ts';

export const AGENT_COMMANDS = [
  'spiral-atlas heal *',
  'spiral-atlas map *',
  'spiral-atlas why *',
  'spiral-atlas wrong *',
  'spiral-atlas status *',
  'spiral-atlas diagnose *',
  'spiral-atlas canary *',
  'spiral-atlas loop *',
  'spiral-atlas playbook *',
  'spiral-atlas skill-discovery-loop --status',
  'spiral-atlas skill-discovery-loop --propose-only',
  'spiral-atlas lessons',
  'spiral-atlas lessons list *',
  ...['list', 'show', 'lint', 'resolve', 'docs', 'propose', 'patch', 'log', 'note'].map(
    (verb) => `spiral-atlas skills ${verb} *`,
  ),
];

/** Makes git ignore the local settings file. The comment line tells this rule from one that the user wrote. */
const IGNORE_RULE = `# spiral-atlas permission rules\n/${LOCAL_SETTINGS}\n`;

/**
 * Plans the rules in the main checkout's local settings, which the host also applies to subfolders and worktrees.
 * `listsSkills` also enables the plugin that lists our skills. `addsCopy` says that the project is about to get its own copy.
 */
export function planPermissions(project: Project, listsSkills: boolean, addsCopy = false): FileChange[] {
  const file = project.shared(LOCAL_SETTINGS);
  const copy = addsCopy || hasProjectCopy(project.checkout.root) ? copyCommand(project.checkout) : undefined;
  const allowed = withAllowedCommands(readText(file) ?? '', AGENT_COMMANDS, file, copy);
  const changes = changeTo(file, listsSkills ? withSkillsPlugin(allowed, file) : allowed);
  const exclude = excludeFile(project);
  const isIgnored = (): boolean => ignoredAmong(project.checkout.mainRoot, [LOCAL_SETTINGS]).length > 0;
  if (changes.length === 0 || !exclude || isIgnored()) return changes;
  const withRule = (text: string): string => text + (text === '' || text.endsWith('\n') ? '' : '\n') + IGNORE_RULE;
  return [...planTextEdit(exclude, withRule), ...changes];
}

export function planPermissionRemoval(project: Project): FileChange[] {
  const file = project.shared(LOCAL_SETTINGS);
  const text = leadsOutside(file) ? undefined : readText(file);
  if (text === undefined) return [];
  const rest = withoutSkillsPlugin(withoutAllowedCommands(text, AGENT_COMMANDS, file));
  return changeTo(file, rest !== text && rest === '{}\n' ? undefined : rest);
}

/** Drops our rule from the text of `.git/info/exclude`, but only if `removals` deletes the file that it hides. */
export function excludedAfter(removals: readonly FileChange[], excluded: string): string {
  return removals.some(({ after }) => after === undefined) ? excluded.replace(IGNORE_RULE, '') : excluded;
}
