// Tells the user which skills an uninstall leaves as stubs, and how to get them back.
import { join } from 'node:path';
import { SKILL_FILE } from '../library/lint-finding.ts';
import { isStub } from '../library/mirrors/render.ts';
import { MIRRORS } from '../library/mirrors/sync.ts';
import { storedSkills } from '../library/skill.ts';
import { adoptedSkills } from '../library/undo-adoption.ts';
import type { Project } from '../project/project.ts';
import type { FileChange } from '../storage/changes.ts';
import { ignoreErrors } from '../util/errors.ts';
import { oneLine } from '../util/text.ts';

/** `removals` are the uninstall's own changes, which may take some stubs away. */
export function remainingStubNotes(project: Project, removals: readonly FileChange[]): string[] {
  const removed = new Set(removals.map(({ file }) => file));
  const staysAsStub = (folder: string): boolean => isStub(folder) && !removed.has(join(folder, SKILL_FILE));
  const stubs = storedSkills(project)
    .map(({ name }) => name)
    .filter((name) => Object.values(MIRRORS).some((mirror) => staysAsStub(project.tracked(`${mirror}/${name}`))));
  if (stubs.length === 0) return [];
  // A decision log that cannot be read must not stop an uninstall.
  const adopted = new Set(ignoreErrors(() => adoptedSkills(project))?.map(({ skill }) => skill.name));
  const row = (names: string[], advice: string): string[] =>
    names.length > 0 ? [`  ${oneLine(names.join(', '))}: ${advice}`] : [];
  return [
    `These skills stay as stubs, which work only while ${project.skillStore()}/ is there:`,
    ...row(
      stubs.filter((name) => adopted.has(name)),
      '`atlas skills adopt --undo --all` moves them back, even after uninstalling.',
    ),
    ...row(
      stubs.filter((name) => !adopted.has(name)),
      '`atlas skills sync --mode full` replaces the stubs with copies.',
    ),
  ];
}
