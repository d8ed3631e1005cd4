// The skill that a command was asked to try, and what it is compared with.

import { realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, resolve } from 'node:path';
import {
  CASES_FOLDER,
  deliveredPart,
  mainFile,
  mainPath,
  readTree,
  type Tree,
  withMainFile,
} from '../library/files/tree.ts';
import { findingText } from '../library/finding.ts';
import { candidateOf } from '../library/lifecycle.ts';
import { isMirror } from '../library/mirrors/render.ts';
import { skillsInPlace } from '../library/mirrors/sync.ts';
import { patchedBy, placeOf, readSkill, type Skill, storedSkill } from '../library/skill.ts';
import { quoted } from '../pain/describe.ts';
import type { Project } from '../project/project.ts';
import { statOf } from '../storage/files.ts';
import { UserError } from '../util/errors.ts';
import { type Case, PLACEHOLDER_PROMPT, readCases } from './cases/case.ts';
import { type Arm, NOTHING } from './evaluate.ts';
import { isTypedOnly } from './runners/offer.ts';

/** Below a patch's own folder, in a run. */
const PATCHED_FOLDER = 'patched';

export interface Subject {
  skill: Skill;
  /** As it is on disk, which is what a recorded run is bound to. */
  tree: Tree;
  arm: Arm;
  /** The live text, where the skill is a change that waits for it. Otherwise nothing. */
  baseline: Arm;
  /** For `LabOptions.hidden`. */
  hidden: string[];
  /** Its folder as the user knows it. */
  place: string;
  /** The skill that it would replace. */
  live?: Skill;
}

/** `typed` is a name in the store, a skill of the user's left in place, or a skill's folder or SKILL.md. */
export function findSubject(project: Project, typed: string): Subject {
  const found = storedSkill(project, typed) ?? skillElsewhere(project, typed);
  const namesake = storedSkill(project, found.name);
  const isStored = namesake && (isMirror(found.folder) || realpathSync(namesake.folder) === realpathSync(found.folder));
  const { stored, skill, tree } = isStored
    ? candidateOf(project, found.name)
    : { stored: found, skill: found, tree: readTree(found.folder).tree };
  const place = placeOf(project, skill);
  if (!skill.fields)
    throw new UserError(
      [`${skill.name} cannot be read.`, ...skill.findings.map((problem) => findingText(problem, place))].join('\n'),
    );
  const live = stored === skill ? undefined : stored;
  const baseline = live ? armOf(project, live, readTree(live.folder).tree) : NOTHING;
  const hidden = pathsInCheckout(project, stored, tree);
  return { skill, tree, arm: armOf(project, skill, tree), baseline, hidden, place, live };
}

/** A change that waits is held to the live skill's cases too. A skill that is only ever typed has no triggers to test. */
export function casesOf(project: Project, { skill, tree, place, live }: Subject): Case[] {
  const all = [...(live ? readCases(live.folder, placeOf(project, live)) : []), ...readCases(skill.folder, place)];
  const cases = [...new Map(all.map((one) => [one.id, one])).values()];
  if (!isTypedOnly({ name: skill.name, tree })) return cases;
  return cases.filter(({ checks }) => checks.length > 0).map((one) => ({ ...one, trigger: undefined }));
}

/** For a command that can do nothing without cases. */
export function requireCases(project: Project, subject: Subject): Case[] {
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

/** Where the whole repository is the skill, only its text can be kept from the runs. */
function pathsInCheckout(project: Project, { folder }: Skill, tree: Tree): string[] {
  const place = placeOf(project, { folder: realpathSync(folder) });
  return isAbsolute(place) ? [] : [place === '.' ? mainPath(tree) : place];
}

/** A copy has no store, so a patch carries its outside skill: the text in place of the include, and the files below it. */
export function armOf(project: Project, skill: Skill, tree: Tree): Arm {
  const baseName = patchedBy(skill);
  if (baseName === undefined) return { skills: [{ name: skill.name, tree }] };
  const base = storedSkill(project, baseName);
  if (!base)
    throw new UserError(`${skill.name} is a patch over ${quoted(baseName)}, which is not in the store. Add it again.`);
  const [inStore, inRun] = [`${project.skillStore()}/${base.name}/`, `\${CLAUDE_SKILL_DIR}/${PATCHED_FOLDER}/`];
  const text = mainFile(tree)
    .toString('utf8')
    .split('\n')
    .map((line) => (line.startsWith('@') && line.includes(inStore) ? base.body : line.replaceAll(inStore, inRun)));
  const whole = withMainFile(tree, Buffer.from(text.join('\n')));
  for (const [path, file] of deliveredPart(readTree(base.folder).tree)) whole.set(`${PATCHED_FOLDER}/${path}`, file);
  return { skills: [{ name: skill.name, tree: whole }] };
}
