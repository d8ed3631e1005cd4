// Plans the changes that bring the mirrors (each agent's skills folder) in line with the store. Only files that we
// wrote and nobody has edited are replaced or removed.

import { join, sep } from 'node:path';
import { PROJECT_COPY, PROJECT_SKILLS } from '../../hosts/claude-code/settings.ts';
import type { Config } from '../../project/config/schema.ts';
import type { Project } from '../../project/project.ts';
import { MIRROR_MANIFEST } from '../../project/skill-marks.ts';
import { changeTo, type FileChange } from '../../storage/changes.ts';
import { readBytes, statOf } from '../../storage/files.ts';
import { realPath } from '../../storage/symlink-guard.ts';
import { errorCode, UserError } from '../../util/errors.ts';
import { readTree, type Tree } from '../files/tree.ts';
import { misplacedIn } from '../misplaced.ts';
import { isLive, isWrittenFor, patchTargetOf, readSkill, type Skill, storeFolder, subfoldersOf } from '../skill.ts';
import { formsOf, isMirror, type MirrorForms, mirroredText, ownedFilesIn, shortFileHash } from './render.ts';

export const MIRRORS: Record<Config['skills']['mirrors'][number], string> = {
  claude: PROJECT_SKILLS,
  agents: '.agents/skills',
  github: '.github/skills',
};

export interface MirrorDifference {
  /** The mirror's folder, relative to the checkout's root. */
  path: string;
  skill: string;
  state: 'missing' | 'drifted' | 'orphaned';
  /** Why sync cannot fix this difference. */
  blocked?: string;
}

interface SyncPlan {
  changes: FileChange[];
  differences: MirrorDifference[];
  /** How many mirrored skills are already up to date. */
  current: number;
}

interface SyncOptions extends Pick<Config['skills'], 'mirrors' | 'mode'> {
  /** Leaves a mirror alone if it is up to date in the other mode. */
  acceptsEither?: boolean;
  /** Limits the sync to the skills with these names. */
  only?: readonly string[];
  /** New contents by skill name, for skills whose change is planned but not yet on disk. */
  trees?: ReadonlyMap<string, Tree>;
  /** Folders whose files are being moved into the store, and so may be replaced. */
  adopted?: readonly string[];
}

/** Selects the skills that agents get: the live ones, with each patch in place of its outside skill. */
export function mirroredSkills(skills: readonly Skill[]): Skill[] {
  const byName = new Map(skills.map((skill) => [skill.name, skill]));
  // A patch is held back while its outside skill is deprecated, or is a draft that the patch was not written for.
  const mayInclude = (patch: Skill, base: Skill | undefined): boolean =>
    !!base && (isLive(base) || (base.status === 'draft' && isWrittenFor(patch, base)));
  const live = skills.filter((skill) => {
    const base = patchTargetOf(skill);
    return isLive(skill) && (base === undefined || mayInclude(skill, byName.get(base)));
  });
  const patched = new Set(live.map(patchTargetOf));
  return live.filter(({ name }) => !patched.has(name));
}

/** The skills in the mirrors' folders that we did not put there. */
export function skillsInPlace(project: Project): Skill[] {
  const packaged = packagedNames(project);
  return mirrorFolders(project).flatMap(({ path, folder, isStore }) =>
    (isStore ? [] : subfoldersOf(folder))
      .filter(({ name }) => !(path === PROJECT_SKILLS && packaged.has(name)) && !isMirror(folder + sep + name))
      .flatMap(({ name }) => readSkill(folder + sep + name) ?? []),
  );
}

/** The skills that lie too deep in the store or a mirror's folder, each with a finding that says so. */
export function misplacedSkills(project: Project): Skill[] {
  const mirrors = mirrorFolders(project).filter(({ isStore, isOutside }) => !isStore && !isOutside);
  return [storeFolder(project), ...mirrors.map(({ folder }) => folder)].flatMap(misplacedIn);
}

/** The names of spiral-atlas's own skills, which `atlas init --settings` copies in among the project's. */
function packagedNames(project: Project): Set<string> {
  return new Set(subfoldersOf(project.tracked(`${PROJECT_COPY}/skills`)).map(({ name }) => name));
}

/** Lists each real mirror folder once, since people symlink one mirror to another or to the store. */
function mirrorFolders(project: Project, chosen: readonly string[] = []) {
  const [store, root] = [realPath(storeFolder(project)), realPath(project.checkout.root)];
  const all = Object.entries(MIRRORS).map(([key, path]) => ({ key, path, real: realPath(project.tracked(path)) }));
  return all
    .filter(({ real }, at) => all.findIndex((other) => other.real === real) === at)
    .map(({ path, real }) => ({
      path,
      folder: project.tracked(path),
      isChosen: all.some((other) => other.real === real && chosen.includes(other.key)),
      isCodex: all.some((other) => other.real === real && other.key === 'agents'),
      isStore: real === store,
      isOutside: !real.startsWith(root + sep),
    }));
}

export function planSync(project: Project, skills: readonly Skill[], options: SyncOptions): SyncPlan {
  const plan: SyncPlan = { changes: [], differences: [], current: 0 };
  const store = project.skillStore();
  const isAsked = (name: string): boolean => options.only?.includes(name) ?? true;
  const byName = new Map(skills.map((skill) => [skill.name, skill]));
  const baseOf = (skill: Skill): Skill | undefined => byName.get(patchTargetOf(skill) ?? '');
  const wanted = new Map(
    mirroredSkills(skills)
      .filter(({ name }) => isAsked(name))
      .map((skill) => [skill.name, formsOf(skill, baseOf(skill), store, options.trees?.get(skill.name))]),
  );
  const unreadable = new Set(skills.flatMap(({ name, fields }) => (fields ? [] : name)));
  const packaged = packagedNames(project);

  for (const { path, folder, isChosen, isCodex, isStore, isOutside } of mirrorFolders(project, options.mirrors)) {
    if (isStore || isOutside) {
      const blocked = `it is a link to ${isStore ? 'the store, so drafts are live' : 'a folder outside the project'}; remove the link, or take it out of skills.mirrors`;
      if (isChosen) plan.differences.push({ path, skill: '', state: 'drifted', blocked });
      continue;
    }
    const present = new Map(subfoldersOf(folder).map((entry) => [entry.name, entry]));
    for (const name of new Set([...(isChosen ? wanted.keys() : []), ...present.keys()])) {
      if (!isAsked(name) || unreadable.has(name) || (path === PROJECT_SKILLS && packaged.has(name))) continue;
      const forms = isChosen ? wanted.get(name)?.[isCodex ? 'codex' : 'usual'] : undefined;
      const state = !forms ? 'orphaned' : present.has(name) ? 'drifted' : 'missing';
      const note = (blocked?: string): unknown =>
        plan.differences.push({ path: `${path}/${name}`, skill: name, state, blocked });
      try {
        if (present.get(name)?.isSymbolicLink()) {
          if (forms) note('it is a link that we did not make; remove it');
          continue;
        }
        const changes = planFolder(folder + sep + name, forms, options);
        if (changes.length > 0) note();
        else if (forms) plan.current++;
        plan.changes.push(...changes);
      } catch (error) {
        if (!(error instanceof UserError) && !errorCode(error)) throw error;
        note((error as Error).message);
      }
    }
  }
  return plan;
}

/** Plans the changes to one skill's folder in a mirror. Throws if a file that is not ours would be overwritten. */
function planFolder(folder: string, forms: MirrorForms | undefined, options: SyncOptions): FileChange[] {
  const read = (path: string): Buffer | undefined => readBytes(folder + sep + path);
  const holds = (tree: Tree): boolean =>
    [...tree].every(([path, { content }]) => {
      const there = read(path);
      return there !== undefined && (there.equals(content) || shortFileHash(there) === shortFileHash(content));
    });
  const isPointer = options.mode === 'pointer' || options.acceptsEither;
  if (forms?.stub && isPointer && mirroredText(folder).replaceAll('\r\n', '\n') === forms.stub) return [];
  const isCopy = !!statOf(folder + sep + MIRROR_MANIFEST);
  const wanted = forms?.in(options.acceptsEither && isCopy ? 'full' : options.mode) ?? new Map();
  if (isCopy && wanted.has(MIRROR_MANIFEST) && holds(wanted)) return [];

  const owned = ownedFilesIn(folder);
  if (!forms && !owned) return [];
  const { tree: present, links } = readTree(folder);
  const isAdopted = options.adopted?.includes(folder);
  const isInTheWay = ([path, { content }]: [string, { content: Buffer }]): boolean => {
    if (path === MIRROR_MANIFEST || isAdopted) return false;
    const next = wanted.get(path)?.content;
    if (owned?.get(path) === shortFileHash(content) || (next && shortFileHash(next) === shortFileHash(content)))
      return false;
    return next !== undefined || !!owned?.has(path) || /^skill\.md$/i.test(path);
  };
  const obstacle = [...present].find(isInTheWay)?.[0] ?? links[0];
  if (obstacle)
    throw new UserError(
      owned
        ? `${obstacle} was edited or added by hand; move the change into the store, and delete it here`
        : 'a skill that we did not write has this name; rename one of the two, or delete this one',
    );

  const gone = [...present.keys()].filter(
    (path) => !wanted.has(path) && (isAdopted || path === MIRROR_MANIFEST || owned?.has(path)),
  );
  const changes = [
    ...[...wanted].flatMap(([path, { content, executable }]) => changeTo(join(folder, path), content, executable)),
    ...gone.flatMap((path) => changeTo(join(folder, path), undefined)),
  ];
  // The manifest is written last, so after a kill each file matches either the old manifest or the new content.
  return changes.sort((a, b) => Number(a.file.endsWith(MIRROR_MANIFEST)) - Number(b.file.endsWith(MIRROR_MANIFEST)));
}
