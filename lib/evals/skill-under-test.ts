// Finds the skill that a command was asked to test, and the baseline that it is compared with.

import { realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, resolve } from 'node:path';
import { CASES_FOLDER, mainPath, readTree, type Tree } from '../library/files/tree.ts';
import { promotionCandidate } from '../library/lifecycle.ts';
import { findingText } from '../library/lint-finding.ts';
import { isMirror } from '../library/mirrors/render.ts';
import { skillsInPlace } from '../library/mirrors/sync.ts';
import { readSkill, type Skill, skillDisplayPath, storedSkill } from '../library/skill.ts';
import type { Project } from '../project/project.ts';
import { statOf } from '../storage/files.ts';
import { UserError } from '../util/errors.ts';
import { quoted } from '../util/quoted.ts';
import { armOf } from './arm.ts';
import { type EvalCase, PLACEHOLDER_PROMPT, readCases } from './cases/case.ts';
import { type EvalArm, NO_SKILL_ARM } from './compare-arms.ts';
import { isTypedOnly } from './runners/offer-skills.ts';

export { armOf };

export interface SkillUnderTest {
  skill: Skill;
  /** The skill's files as they are on disk. A recorded result is tied to their hash. */
  tree: Tree;
  arm: EvalArm;
  /** The live skill, if `skill` is a proposed change to it. Otherwise an arm with no skill. */
  baseline: EvalArm;
  /** The skill's own paths in the checkout, which are left out of the runs' copies. */
  hidden: string[];
  /** The skill's folder, as messages show it. */
  place: string;
  /** The live skill that `skill` would replace, if `skill` is a proposed change. */
  live?: Skill;
}

/** Finds a skill by its name in the store or a mirror's folder, or by the path of its folder or SKILL.md. */
export function findSkillUnderTest(project: Project, typed: string): SkillUnderTest {
  const found = storedSkill(project, typed) ?? skillElsewhere(project, typed);
  const sameName = storedSkill(project, found.name);
  const isStored = sameName && (isMirror(found.folder) || realpathSync(sameName.folder) === realpathSync(found.folder));
  const { stored, skill, tree } = isStored
    ? promotionCandidate(project, found.name)
    : { stored: found, skill: found, tree: readTree(found.folder).tree };
  const place = skillDisplayPath(project, skill);
  if (!skill.fields)
    throw new UserError(
      [`${skill.name} cannot be read.`, ...skill.findings.map((problem) => findingText(problem, place))].join('\n'),
    );
  const live = stored === skill ? undefined : stored;
  const baseline = live ? armOf(project, live, readTree(live.folder).tree) : NO_SKILL_ARM;
  const hidden = pathsInCheckout(project, stored, tree);
  return { skill, tree, arm: armOf(project, skill, tree), baseline, hidden, place, live };
}

/** Reads the skill's cases, and a live version's too. Triggers are dropped if the model cannot load the skill. */
export function casesOf(project: Project, { skill, tree, place, live }: SkillUnderTest): EvalCase[] {
  const all = [
    ...(live ? readCases(live.folder, skillDisplayPath(project, live)) : []),
    ...readCases(skill.folder, place),
  ];
  const cases = [...new Map(all.map((evalCase) => [evalCase.id, evalCase])).values()];
  if (!isTypedOnly({ name: skill.name, tree })) return cases;
  return cases.filter(({ checks }) => checks.length > 0).map((evalCase) => ({ ...evalCase, trigger: undefined }));
}

/** Like `casesOf`, but throws when there are no cases or one is still the template. */
export function requireCases(project: Project, subject: SkillUnderTest): EvalCase[] {
  const cases = casesOf(project, subject);
  const blank = cases.find(({ prompt }) => prompt === PLACEHOLDER_PROMPT);
  if (blank) throw new UserError(`The case ${blank.id} is still the template. Fill it in, or delete it.`);
  if (cases.length > 0) return cases;
  throw new UserError(
    `${subject.place}/${CASES_FOLDER}/ holds no cases. \`atlas eval init ${subject.skill.name}\` drafts some, or with --template writes an example.`,
  );
}

function skillElsewhere(project: Project, typed: string): Skill {
  const path = resolve(typed);
  const folder = /^skill\.md$/i.test(basename(path)) && statOf(path)?.isFile() ? dirname(path) : path;
  const skill = skillsInPlace(project).find(({ name }) => name === typed) ?? readSkill(folder);
  if (skill) return skill;
  throw new UserError(
    `${quoted(typed)} is no skill's name, and no folder with a SKILL.md in it. \`atlas skills list\` shows the names.`,
  );
}

/** Returns the paths to hide from runs: the skill's folder, or only its SKILL.md if that folder is the root. */
function pathsInCheckout(project: Project, { folder }: Skill, tree: Tree): string[] {
  const place = skillDisplayPath(project, { folder: realpathSync(folder) });
  return isAbsolute(place) ? [] : [place === '.' ? mainPath(tree) : place];
}
