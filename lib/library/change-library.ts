// Plans and applies every change to the skill library. The skill, its saved revision, its mirrors, the armory and the
// decision log are written together or not at all.

import type { Config } from '../project/config/schema.ts';
import type { Project } from '../project/project.ts';
import { methodologyPath, RULES_SKILL } from '../remedies/rules/rule-index.ts';
import { type FileChange, removeEmptyParents } from '../storage/changes.ts';
import { applyJournalled, type LogAppend } from '../storage/journal.ts';
import { LOCK_WAIT_MS, withLock } from '../storage/lock.ts';
import { ARMORY_PATH, planArmory } from './armory.ts';
import {
  DECISIONS_PATH,
  type Decision,
  type NewDecision,
  planDecisions,
  readDecisions,
  stampDecision,
} from './decisions.ts';
import { changesToTree, contentId, readTree, type Tree } from './files/tree.ts';
import { planRulesMirrors } from './mirrors/rules-mirrors.ts';
import { type MirrorDifference, planSync } from './mirrors/sync.ts';
import { planRevision } from './revisions.ts';
import { patchTargetOf, type Skill, skillOfTree, storedSkills, storeFolder } from './skill.ts';

export interface LibraryContext {
  project: Project;
  config: Config;
  now: Date;
}

export interface LibraryStep {
  decision: NewDecision;
  /** The new contents of the skill's folder in the store. If undefined, the folder is not changed. */
  tree?: Tree;
  /** Other files to change in the same transaction. */
  changes?: FileChange[];
  /** The folders in the mirrors that an adopted skill is moved out of. */
  adopted?: string[];
}

export interface LibraryPlan {
  decisions: Decision[];
  changes: FileChange[];
  /** The mirrors of the changed skills that could not be written. */
  blocked: MirrorDifference[];
}

/** Plans the steps with their skills' mirrors. With `syncsAll`, every other mirror is brought in step too. */
export function planChange(
  { project, config, now }: LibraryContext,
  steps: readonly LibraryStep[],
  { syncsAll = false } = {},
): LibraryPlan {
  const skills = new Map<string, Skill>(storedSkills(project).map((skill) => [skill.name, skill]));
  const trees = new Map<string, Tree>();
  const touched: string[] = [];
  const changes: FileChange[] = [];
  const decisions = steps.map(({ decision, tree, changes: others = [] }) => {
    const { skill: name, action } = decision;
    const before = skills.get(name);
    if (tree) {
      const after = skillOfTree(storeFolder(project, name), tree);
      if (before && action !== 'rollback') changes.push(...planRevision(project, name, readTree(before.folder).tree));
      changes.push(...changesToTree(after.folder, tree));
      skills.set(name, after);
      trees.set(name, tree);
      touched.push(name, ...[before, after].flatMap((skill) => (skill && patchTargetOf(skill)) ?? []));
    }
    changes.push(...others);
    const outcome = tree && { from: before?.status, to: skills.get(name)?.status, content: contentId(tree) };
    return stampDecision({ ...decision, ...outcome }, now);
  });

  if (steps.length === 0) return { decisions, changes, blocked: [] };
  const all = [...skills.values()];
  touched.push(...all.filter((skill) => trees.has(patchTargetOf(skill) ?? '')).map(({ name }) => name));
  const adopted = steps.flatMap((step) => step.adopted ?? []);
  const only = syncsAll ? undefined : touched;
  const sync = planSync(project, all, { ...config.skills, acceptsEither: true, only, trees, adopted });
  const addsRule =
    only?.includes(RULES_SKILL) === false &&
    changes.some(({ file }) => file === project.tracked(methodologyPath(project)));
  return {
    decisions,
    blocked: sync.differences.filter(({ blocked }) => blocked),
    changes: [
      ...changes,
      ...sync.changes,
      ...(addsRule ? planRulesMirrors(project, config.skills, changes) : []),
      ...planArmory(project, all, [...readDecisions(project), ...decisions]),
      ...planDecisions(project, decisions),
    ],
  };
}

/**
 * Plans the files to commit on a review branch: the skill and its mirrors. The armory and the decision log are left
 * out, because any two branches would conflict in them.
 */
export function skillAndMirrorChanges(library: LibraryContext, name: string, tree: Tree): FileChange[] {
  const { project } = library;
  const { changes } = planChange(library, [{ decision: { skill: name, action: 'note', reason: '' }, tree }]);
  const shared = [ARMORY_PATH, DECISIONS_PATH].map((path) => project.tracked(path));
  return changes.filter(({ file }) => !shared.includes(file) && !file.startsWith(project.local()));
}

/** Runs `work` under the pain ledger's lock, because the library and the ledger write through the same journal. */
export function withLibraryLock<T>(project: Project, work: () => T | Promise<T>): Promise<T> {
  return withLock(project.local('ledger'), LOCK_WAIT_MS, work);
}

/** Writes the changes and removes folders that they leave empty. The caller must hold `withLibraryLock`. */
export function applyPlan(project: Project, changes: readonly FileChange[], appendix?: LogAppend): void {
  applyJournalled(project.local(), changes, appendix);
  removeEmptyParents(
    changes.filter(({ after }) => !after).map(({ file }) => file),
    project.checkout.root,
  );
}

/** Plans and applies a change. Planning happens under the lock too, so concurrent changes lose no decision. */
export function changeLibrary(
  library: LibraryContext,
  plan: () => LibraryStep[] | Promise<LibraryStep[]>,
  dryRun = false,
): Promise<LibraryPlan> {
  return withLibraryLock(library.project, async () => {
    const planned = planChange(library, await plan());
    if (!dryRun) applyPlan(library.project, planned.changes);
    return planned;
  });
}
