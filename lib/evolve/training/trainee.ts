// Finds the skill whose text is trained: one of the user's, or the patch over an outside one.

import { requireDistinct, scopeOf } from '../../evals/regression.ts';
import { armOf, casesOf, findSkillUnderTest, type SkillUnderTest } from '../../evals/skill-under-test.ts';
import { CASES_FOLDER, type Tree, withMainFile } from '../../library/files/tree.ts';
import { lintTree } from '../../library/lint/lint.ts';
import { findingText, isBlocking } from '../../library/lint-finding.ts';
import { lintGate } from '../../library/promotion-gates.ts';
import { patchFile, requireFreeName } from '../../library/proposals.ts';
import {
  checkedName,
  isLive,
  patchTargetOf,
  requireStored,
  type Skill,
  skillOfTree,
  storedSkill,
  storedSkills,
  storeFolder,
} from '../../library/skill.ts';
import type { Project } from '../../project/project.ts';
import { UserError } from '../../util/errors.ts';
import { type CaseSplit, requireHeldOut, splitOf } from './split.ts';

export interface Trainee {
  name: string;
  /** The skill as agents get it today. Where the patch is yet to be made, that is the outside skill. */
  current: SkillUnderTest;
  /** The files that edits start from. */
  tree: Tree;
  outside?: Skill;
  split: CaseSplit;
  scope: string;
}

function settledSubject(project: Project, name: string): SkillUnderTest {
  const subject = findSkillUnderTest(project, name);
  if (subject.live)
    throw new UserError(`A change waits for ${name}. Run \`atlas skills promote ${name}\` or \`reject\` first.`);
  if (subject.skill.status === 'deprecated')
    throw new UserError(`${name} is deprecated. \`atlas skills rollback ${name}\` brings it back.`);
  return subject;
}

function patchOver(project: Project, { name }: Skill): Skill | undefined {
  const patches = storedSkills(project).filter(
    (skill) => patchTargetOf(skill) === name && skill.status !== 'deprecated',
  );
  return patches.find(isLive) ?? patches[0];
}

export function findTrainee(project: Project, typed: string): Trainee {
  const named = requireStored(project, typed);
  const own = named.origin ? patchOver(project, named) : named;
  const outside = named.origin ? named : storedSkill(project, patchTargetOf(named) ?? '');
  const name = checkedName(own?.name ?? `${named.name}-patch`);
  const current = settledSubject(project, (own ?? named).name);
  const lint = lintGate(project, current.skill);
  if (!lint.passed) throw new UserError(`The result has to pass lint, so mend this first:\n${lint.detail}`);
  if (!own) requireFreeName(project, name);

  const all = [...(own && outside ? [findSkillUnderTest(project, outside.name)] : []), current].flatMap((one) =>
    casesOf(project, one),
  );
  const cases = [...new Map(all.map((one) => [one.id, one])).values()];
  requireDistinct(cases);
  const split = splitOf(cases, `${current.place}/${CASES_FOLDER}/`);
  requireHeldOut(split);
  return {
    name,
    current,
    tree: own ? current.tree : withMainFile(new Map(), patchFile(project, named, name, named.description, '')),
    outside,
    split,
    scope: scopeOf(project, current),
  };
}

/** The trainee as it would be with this SKILL.md. */
export function withText(project: Project, { name, current, tree: start }: Trainee, file: Buffer): SkillUnderTest {
  const tree = withMainFile(start, file);
  const skill = skillOfTree(storeFolder(project, name), tree);
  return { ...current, skill, tree, arm: armOf(project, skill, tree) };
}

export function lintProblem({ skill, tree }: SkillUnderTest): string | undefined {
  const found = lintTree(skill, tree).find(isBlocking);
  return found && `it fails lint: ${findingText(found, skill.name)}`;
}
