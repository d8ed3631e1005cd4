// Warns when the installed skills, ours or not, overflow an agent's skill listing or appear in it twice.

import { realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { hostConfigFolder } from '../hosts/claude-code/environment.ts';
import { marketplaceFolder } from '../hosts/claude-code/marketplace-install.ts';
import { pluginFolder } from '../hosts/claude-code/settings.ts';
import { skillsPluginFolder } from '../hosts/claude-code/unlisted-skills.ts';
import { listingCost, overBudget } from '../library/lint/collection.ts';
import { MIRRORS } from '../library/mirrors/sync.ts';
import { type Skill, skillDisplayPath, skillsIn } from '../library/skill.ts';
import type { Project } from '../project/project.ts';
import { RULES_SKILL } from '../remedies/rules/rule-index.ts';
import { statOf } from '../storage/files.ts';
import { clip, oneLine, plural } from '../util/text.ts';

const COPILOT_SIGNS = ['.github/copilot-instructions.md', '.github/instructions'];

/** Returns the skills that an agent lists from these folders. A skill reached through two links counts once. */
function listedIn(folders: readonly string[]): Skill[] {
  const skills = folders.flatMap(skillsIn).filter((skill) => listingCost(skill) > 0);
  return [...new Map(skills.map((skill) => [realpathSync(skill.folder), skill])).values()];
}

function duplicateWarnings(project: Project, agent: string, skills: readonly Skill[]): string[] {
  const byName = new Map<string, Skill[]>();
  for (const skill of skills) byName.set(skill.name, [...(byName.get(skill.name) ?? []), skill]);
  // The rules are in every mirror from `init` on, which alone is not worth a warning.
  const repeated = [...byName].filter(([name, copies]) => copies.length > 1 && name !== RULES_SKILL);
  if (repeated.length === 0) return [];
  const names = clip(repeated.map(([name]) => name).join(', '), 120);
  const places = new Set(
    repeated.flatMap(([, copies]) =>
      copies.map(({ folder }) => skillDisplayPath(project, { folder: join(folder, '..') })),
    ),
  );
  return [
    oneLine(
      `${agent} sees ${plural(repeated.length, 'skill')} more than once (${names}), in ${[...places].join(' and ')}. Keep one copy, or name fewer folders in \`skills.mirrors\`.`,
    ),
  ];
}

export function listingWarnings(project: Project): string[] {
  const mirror = (name: keyof typeof MIRRORS): string => project.tracked(MIRRORS[name]);
  const own = listedIn([mirror('claude'), join(hostConfigFolder(), 'skills')]);
  // An install of version 0.3 or earlier has no second plugin, and lists its own skills.
  const plugin = statOf(skillsPluginFolder()) ? skillsPluginFolder() : pluginFolder();
  const packaged = listedIn([join(marketplaceFolder(project.checkout.root) ?? plugin, 'skills')]);
  // Copilot reads all three default mirrors and so always sees duplicates. Only projects that use it are warned.
  const usesCopilot = COPILOT_SIGNS.some((path) => statOf(project.tracked(path)));
  return [
    ...overBudget([...packaged, ...own]).map(([, { problem, fix }]) => `${problem} ${fix}`),
    // A plugin's skills are listed under the plugin's name, so they clash with none.
    ...duplicateWarnings(project, 'Claude Code', own),
    ...duplicateWarnings(project, 'Codex', listedIn([mirror('agents'), join(homedir(), MIRRORS.agents)])),
    ...(usesCopilot
      ? duplicateWarnings(project, 'Copilot', listedIn([mirror('claude'), mirror('agents'), mirror('github')]))
      : []),
  ];
}
