// Every change to the library: the skill, its revision, its mirrors, the armory and the decision land together or not at all.

import type { Config } from '../project/config/schema.ts';
import { type Appendix, applyJournalled } from '../project/journal.ts';
import type { Project } from '../project/project.ts';
import { type FileChange, removeEmptyParents } from '../storage/changes.ts';
import { PATIENT_MS, withLock } from '../storage/lock.ts';
import { ARMORY_PATH, planArmory } from './armory.ts';
import { DECISIONS_PATH, type Decision, type NewDecision, planDecisions, readDecisions, stamped } from './decisions.ts';
import { changesToTree, contentId, readTree, type Tree } from './files/tree.ts';
import { type Difference, planSync } from './mirrors/sync.ts';
import { planRevision } from './revisions.ts';
import { patchedBy, type Skill, skillOfTree, storedSkills, storeFolder } from './skill.ts';

export interface Library {
  project: Project;
  config: Config;
  now: Date;
}

export interface Step {
  decision: NewDecision;
  /** What the skill's folder in the store is to hold. Left out, it stays as it is. */
  tree?: Tree;
  /** Other files that change with it. */
  changes?: FileChange[];
  /** The mirror folders that it is moved out of. */
  adopted?: string[];
}

export interface LibraryPlan {
  decisions: Decision[];
  changes: FileChange[];
  /** Mirrors of these skills that could not be written. */
  blocked: Difference[];
}

export function planChange({ project, config, now }: Library, steps: readonly Step[]): LibraryPlan {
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
      touched.push(name, ...[before, after].flatMap((skill) => (skill && patchedBy(skill)) ?? []));
    }
    changes.push(...others);
    const outcome = tree && { from: before?.status, to: skills.get(name)?.status, content: contentId(tree) };
    return stamped({ ...decision, ...outcome }, now);
  });

  if (steps.length === 0) return { decisions, changes, blocked: [] };
  const all = [...skills.values()];
  touched.push(...all.filter((skill) => trees.has(patchedBy(skill) ?? '')).map(({ name }) => name));
  const adopted = steps.flatMap((step) => step.adopted ?? []);
  const sync = planSync(project, all, { ...config.skills, acceptsEither: true, only: touched, trees, adopted });
  return {
    decisions,
    blocked: sync.differences.filter(({ blocked }) => blocked),
    changes: [
      ...changes,
      ...sync.changes,
      ...planArmory(project, all, [...readDecisions(project), ...decisions]),
      ...planDecisions(project, decisions),
    ],
  };
}

/** For a branch that others review. The armory and the log are left out, since every other branch would conflict there. */
export function skillAndMirrorChanges(library: Library, name: string, tree: Tree): FileChange[] {
  const { project } = library;
  const { changes } = planChange(library, [{ decision: { skill: name, action: 'note', reason: '' }, tree }]);
  const shared = [ARMORY_PATH, DECISIONS_PATH].map((path) => project.tracked(path));
  return changes.filter(({ file }) => !shared.includes(file) && !file.startsWith(project.local()));
}

/** The journal is shared with the ledger, and so is its lock. */
export function withLibraryLock<T>(project: Project, work: () => T | Promise<T>): Promise<T> {
  return withLock(project.local('ledger'), PATIENT_MS, work);
}

/** The caller holds the lock. */
export function applyPlan(project: Project, changes: readonly FileChange[], appendix?: Appendix): void {
  applyJournalled(project, changes, appendix);
  removeEmptyParents(
    changes.filter(({ after }) => !after).map(({ file }) => file),
    project.checkout.root,
  );
}

/** Planned under the lock, so that two changes at once lose neither's decision. */
export function changeLibrary(
  library: Library,
  plan: () => Step[] | Promise<Step[]>,
  dryRun = false,
): Promise<LibraryPlan> {
  return withLibraryLock(library.project, async () => {
    const planned = planChange(library, await plan());
    if (!dryRun) applyPlan(library.project, planned.changes);
    return planned;
  });
}
