// Moves a user's own skills into the store, and leaves a mirror where each was.

import { lstatSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Project } from '../project/project.ts';
import { readText, statOf } from '../storage/files.ts';
import { leadsOutside } from '../storage/symlink-guard.ts';
import { UserError } from '../util/errors.ts';
import { parseJson, tableAt } from '../util/json.ts';
import { quoted } from '../util/quoted.ts';
import type { LibraryContext, LibraryStep } from './change-library.ts';
import { withChangelogEntry, withOwnField } from './files/edit-skill.ts';
import { mainFile, readTree, type Tree, treeHash, withMainFile } from './files/tree.ts';
import { validationPromptOf } from './lifecycle.ts';
import { findingText } from './lint-finding.ts';
import { MIRRORS, misplacedSkills, skillsInPlace } from './mirrors/sync.ts';
import { placementFindings } from './misplaced.ts';
import { isInStore, isLive, type Skill, skillDisplayPath, storedSkills } from './skill.ts';

export interface Adoption {
  steps: LibraryStep[];
  left: { path: string; reason: string }[];
}

/** Plans to move the named skills into the store. With no names, it takes every skill that can be moved. */
export async function adoptSkills(library: LibraryContext, names: readonly string[]): Promise<Adoption> {
  const { project } = library;
  const inPlace = skillsInPlace(project);
  // A name means a skill in a category folder only if no other has it.
  const isShadowed = ({ name }: Skill): boolean => names.includes(name) && inPlace.some((one) => one.name === name);
  const all = [...inPlace, ...misplacedSkills(project).filter((skill) => !isShadowed(skill))];
  const isNamed = (skill: Skill, typed: string): boolean =>
    [skill.name, skillDisplayPath(project, skill)].includes(typed.replace(/^\.\/|\/$/g, ''));
  const unknown = names.find((typed) => !all.some((skill) => isNamed(skill, typed)));
  if (unknown !== undefined && storedSkills(project).some(({ name }) => name === unknown))
    throw new UserError(`${quoted(unknown)} is in the store already, so there is nothing to adopt.`);
  if (unknown !== undefined)
    throw new UserError(
      `No skill of yours is named ${quoted(unknown)} in ${Object.values(MIRRORS).join(', ')}. For a folder elsewhere, use \`atlas skills add\`.`,
    );

  const adoption: Adoption = { steps: [], left: [] };
  const moved = new Map<string, { hash: string; step: LibraryStep }>();
  for (const skill of all.filter((one) => names.length === 0 || names.some((typed) => isNamed(one, typed)))) {
    const path = skillDisplayPath(project, skill);
    const [misplaced] = placementFindings(skill);
    if (misplaced) {
      adoption.left.push({ path, reason: `${misplaced.problem} ${misplaced.fix}` });
      continue;
    }
    if (leadsOutside(skill.folder)) {
      adoption.left.push({ path, reason: 'it is or holds a link' });
      continue;
    }
    const { tree, links } = readTree(skill.folder);
    const twin = moved.get(skill.name);
    const differs =
      twin && twin.hash !== treeHash(tree) ? 'it differs from the one of that name that is adopted' : undefined;
    const reason = obstacleTo(library, skill, links) ?? differs;
    if (reason) adoption.left.push({ path, reason });
    else if (twin) twin.step.adopted?.push(skill.folder);
    else {
      const decision = { skill: skill.name, action: 'adopt', reason: adoptionReason(path) } as const;
      const step = { decision, tree: await keptLive(skill, tree, library.now), adopted: [skill.folder] };
      moved.set(skill.name, { hash: treeHash(tree), step });
      adoption.steps.push(step);
    }
  }
  return adoption;
}

/** The reason in the decision log. `--undo` finds a skill's folder by it, so the wording is fixed. */
export function adoptionReason(path: string): string {
  return `Moved in from ${path}.`;
}

/** Whether skills-lock.json lists the skill, which means that another tool installed it. */
export function isInLockFile(project: Project, { name }: Skill): boolean {
  const lock = parseJson(readText(project.tracked('skills-lock.json')) ?? '');
  return Object.hasOwn(tableAt(lock, 'skills'), name);
}

function obstacleTo({ project, config }: LibraryContext, skill: Skill, links: readonly string[]): string | undefined {
  if (isInLockFile(project, skill)) return 'skills-lock.json lists it, so another tool keeps it';
  if (lstatSync(skill.folder).isSymbolicLink() || links.length > 0) return 'it is or holds a link';
  if (['.git', 'node_modules'].some((name) => statOf(`${skill.folder}/${name}`)))
    return 'it holds .git or node_modules';
  if (isInStore(project, skill.name)) return 'the store has a skill of that name';
  if (!skill.fields)
    return skill.findings.map((found) => findingText(found, skillDisplayPath(project, skill))).join(' ');
  const isMirrored = config.skills.mirrors.some((key) => project.tracked(MIRRORS[key]) === dirname(skill.folder));
  return isMirrored ? undefined : 'skills.mirrors leaves its folder out, so its agent would lose it';
}

/** Sets a draft or deprecated skill to unverified, so it stays mirrored. Agents were using it despite its status. */
async function keptLive(skill: Skill, tree: Tree, now: Date): Promise<Tree> {
  if (isLive(skill)) return tree;
  const entry = {
    problem: `It was marked ${skill.status}, and was in use.`,
    cause: 'Agents ignore the status, whereas the store does not mirror such a skill.',
    change: 'Status set to unverified as it moved into the store.',
    validationPrompt: validationPromptOf(skill) ?? 'None',
    result: 'It stays live.',
  };
  return withMainFile(tree, withChangelogEntry(await withOwnField(mainFile(tree), 'status', 'unverified'), entry, now));
}
