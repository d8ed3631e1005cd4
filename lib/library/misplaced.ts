// Finds skills inside category folders, such as skills/ops/deploy/. Claude Code and the mirrors look one level down.
import { join, relative, sep } from 'node:path';
import { folderEntries } from '../storage/files.ts';
import { ignoreErrors } from '../util/errors.ts';
import { quoted } from '../util/quoted.ts';
import { IGNORED_NAMES, mainAmong } from './files/tree.ts';
import { finding, type LintFinding } from './lint-finding.ts';
import { readSkill, type Skill } from './skill.ts';

const MAX_DEPTH = 5;
const RULE = 'category-folder';

/** The skills two or more levels below this folder of skills. Links are not followed. */
export function misplacedIn(root: string): Skill[] {
  const walk = (folder: string, depth: number): Skill[] => {
    const entries = ignoreErrors(() => folderEntries(folder)) ?? [];
    const names = entries.map(({ name }) => name);
    const main = depth > 0 && mainAmong(names);
    if (main) {
      const skill = depth > 1 && readSkill(folder);
      if (!skill) return [];
      const category = quoted(relative(root, join(folder, '..')).replaceAll(sep, '/'));
      const problem = `It is inside the folder ${category}, where Claude Code does not load it and sync does not mirror it.`;
      const fix = `Move ${quoted(skill.name)} up, out of ${category}.`;
      return [{ ...skill, findings: [finding('warning', RULE, 1, problem, fix, main), ...skill.findings] }];
    }
    // A plugin keeps its skills further down, and the host does load those.
    if (depth === MAX_DEPTH || (depth > 0 && names.includes('.claude-plugin'))) return [];
    return entries
      .filter((entry) => entry.isDirectory() && !entry.name.startsWith('.') && !IGNORED_NAMES.test(entry.name))
      .map(({ name }) => name)
      .sort()
      .flatMap((name) => walk(join(folder, name), depth + 1));
  };
  return walk(root, 0);
}

/** The finding that says where the skill lies. Empty for a skill that is in its place. */
export function placementFindings({ findings }: Skill): LintFinding[] {
  return findings.filter(({ rule }) => rule === RULE);
}
