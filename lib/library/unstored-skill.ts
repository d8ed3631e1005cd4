// The user's skills that are not in the store.

import { personalSkillsFolder } from '../hosts/claude-code/environment.ts';
import type { Project } from '../project/project.ts';
import { skillsInPlace } from './mirrors/sync.ts';
import { type Skill, skillsIn, storedSkill } from './skill.ts';

/** Finds a skill in a mirror's folder, or else among the user's personal ones. Undefined if the store has the name. */
export function unstoredSkill(project: Project, name: string): Skill | undefined {
  if (storedSkill(project, name)) return undefined;
  return [...skillsInPlace(project), ...skillsIn(personalSkillsFolder())].find((skill) => skill.name === name);
}
