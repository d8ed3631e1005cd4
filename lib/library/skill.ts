// Finds and reads skills. A broken skill is returned with its findings, and never stops the others from loading.

import type { Dirent } from 'node:fs';
import { basename, join, relative, sep } from 'node:path';
import type { Project } from '../project/project.ts';
import { ORIGIN_FILE } from '../project/skill-marks.ts';
import { folderEntries, listFiles, listFolder, readText, statOf } from '../storage/files.ts';
import { checkedPath } from '../storage/symlink-guard.ts';
import { errorCode, UserError } from '../util/errors.ts';
import { quoted } from '../util/quoted.ts';
import { compareText } from '../util/text.ts';
import { type Origin, parseOrigin } from './files/origin.ts';
import { ownField, parseSkillText, type SkillText } from './files/skill-text.ts';
import { isDelivered, mainAmong, type Tree } from './files/tree.ts';
import { finding, SKILL_FILE } from './lint-finding.ts';

const MAX_SKILL_CHARACTERS = 1 << 20;

export interface Skill extends SkillText {
  /** The name of the skill's folder. The `name` in the frontmatter is only checked against this. */
  name: string;
  folder: string;
  /** Whether agents are given other files besides the SKILL.md. */
  hasFiles: boolean;
  origin?: Origin;
}

/** Whether the name meets the Agent Skills format, and is safe as a folder name on every system. */
export function isSkillName(name: string): boolean {
  return (
    name.length <= 64 && /^[a-z0-9]+(?:-[a-z0-9]+)*$/.test(name) && !/^(?:con|prn|aux|nul|com\d|lpt\d)$/.test(name)
  );
}

export function checkedName(name: string): string {
  if (isSkillName(name)) return name;
  throw new UserError(
    `${quoted(name)} cannot name a skill. Use up to 64 lower-case letters, digits and single hyphens, as in release-notes.`,
  );
}

/** Builds a skill from the paths of its files. `read` gives the text of one of them. */
function skillFrom(folder: string, paths: readonly string[], read: (path: string) => string): Skill {
  const main = mainAmong(paths);
  const text = main ? read(main) : '';
  const isTooLong = text.length > MAX_SKILL_CHARACTERS;
  const skill: Skill = {
    ...parseSkillText(isTooLong ? '' : text),
    name: basename(folder),
    folder,
    hasFiles: paths.filter((path) => isDelivered(path) && path !== '.DS_Store').length > 1,
  };
  if (isTooLong) skill.findings = [finding('error', 'size', 1, 'It is larger than 1 MB.', 'Shorten it.')];
  if (main && main !== SKILL_FILE) {
    const problem = `The file is named ${main}, which only some systems find.`;
    skill.findings.push(finding('error', 'file-name', 1, problem, `Rename it to ${SKILL_FILE}.`));
    for (const found of skill.findings) found.file = main;
  }
  if (paths.includes(ORIGIN_FILE)) {
    skill.origin = parseOrigin(read(ORIGIN_FILE));
    skill.status = skill.origin?.status ?? 'draft';
    if (!skill.origin)
      skill.findings.push(
        finding('error', 'origin', 1, 'This record is damaged.', 'Restore it from git.', ORIGIN_FILE),
      );
  }
  return skill;
}

/** Builds a `Skill` from files in memory, as if they were in this folder. */
export function skillOfTree(folder: string, tree: Tree): Skill {
  return skillFrom(folder, [...tree.keys()], (path) => tree.get(path)?.content.toString() ?? '');
}

/** Reads the skill in this folder. Undefined if the folder holds no SKILL.md. */
export function readSkill(folder: string): Skill | undefined {
  try {
    const names = listFolder(folder);
    // A link that leads out of the checkout lists as empty. `checkedPath` throws for one, so it gets reported.
    if (names.length === 0) checkedPath(folder);
    return mainAmong(names) ? skillFrom(folder, names, (name) => readText(folder + sep + name) ?? '') : undefined;
  } catch (error) {
    if (!errorCode(error) && !(error instanceof UserError)) throw error;
    const problem = error instanceof UserError ? error.message : `It cannot be read (${errorCode(error)}).`;
    const unreadable = finding('error', 'unreadable', 1, problem, 'Check the file.');
    return { ...skillOfTree(folder, new Map()), findings: [unreadable] };
  }
}

export function subfoldersOf(folder: string): Dirent[] {
  return folderEntries(folder)
    .filter((entry) => !entry.isFile())
    .sort((a, b) => compareText(a.name, b.name));
}

/** Reads the skills in this folder's direct subfolders, which is where agents look. */
export function skillsIn(folder: string): Skill[] {
  return subfoldersOf(folder).flatMap(({ name }) => readSkill(folder + sep + name) ?? []);
}

export function storeFolder(project: Project, name = ''): string {
  return join(project.tracked(project.skillStore()), name);
}

/** Whether the store has this name. An empty folder, left by a failed write or a branch switch, does not count. */
export function isInStore(project: Project, name: string): boolean {
  const stats = statOf(checkedPath(storeFolder(project, name)));
  return stats !== undefined && (!stats.isDirectory() || listFiles(storeFolder(project, name)).length > 0);
}

export function storedSkills(project: Project): Skill[] {
  return skillsIn(storeFolder(project));
}

/** The skill's folder for display: relative to the checkout's root, or absolute if it lies outside. */
export function skillDisplayPath(project: Project, { folder }: Pick<Skill, 'folder'>): string {
  const path = relative(project.checkout.root, folder).replaceAll(sep, '/');
  return path.startsWith('..') ? folder : path || '.';
}

/** Reads the store's skill of this name. A name that looks like a path finds nothing. */
export function storedSkill(project: Project, name: string): Skill | undefined {
  const isOneName = name === basename(name) && !/^\.*$|\\/.test(name);
  return isOneName && statOf(storeFolder(project, name)) ? readSkill(storeFolder(project, name)) : undefined;
}

export function requireStored(project: Project, name: string): Skill {
  const skill = storedSkill(project, name);
  if (skill) return skill;
  throw new UserError(
    `The store has no skill ${quoted(name)}. \`atlas skills list\` shows them, and \`atlas skills adopt\` moves one of yours in.`,
  );
}

/** Whether agents may be given the skill. An unreadable skill is not live, since it might be a draft. */
export function isLive({ status, fields }: Skill): boolean {
  return fields !== undefined && status !== 'draft' && status !== 'deprecated';
}

/** The name of the outside skill that this skill patches. Undefined if it is no patch. */
export function patchTargetOf(skill: Skill): string | undefined {
  return skill.origin ? undefined : ownField(skill, 'patches');
}

/** Whether the outside skill is as it was when this patch was written. */
export function isWrittenFor(patch: Skill, base: Skill): boolean {
  return base.origin?.hash.startsWith(ownField(patch, 'patches-hash') ?? '') ?? false;
}
