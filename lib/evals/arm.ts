// One side of a comparison, and how a skill becomes one.

import { deliveredPart, mainFile, readTree, type Tree, withMainFile } from '../library/files/tree.ts';
import { patchTargetOf, type Skill, storedSkill } from '../library/skill.ts';
import type { Project } from '../project/project.ts';
import { UserError } from '../util/errors.ts';
import { quoted } from '../util/quoted.ts';
import type { OfferedSkill } from './runners/runner.ts';

/** In a run, this subfolder of a patch holds the files of the skill that it patches. */
const PATCHED_FOLDER = 'patched';

/** What the agent is given on one side of a comparison. */
export interface EvalArm {
  /** The skills on offer. Trigger checks look at whether the first one was loaded. */
  skills: OfferedSkill[];
  files?: Record<string, string>;
  brief?: string;
  /** The project's skills that this arm does not get, since they are what it is compared with. */
  without?: string[];
}

/** Builds the arm that offers a skill. A copy has no store, so a patch gets its base skill's text and files inlined. */
export function armOf(project: Project, skill: Skill, tree: Tree): EvalArm {
  const baseName = patchTargetOf(skill);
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
