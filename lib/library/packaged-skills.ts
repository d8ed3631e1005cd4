import { join } from 'node:path';
import { withShownDescription } from '../hosts/claude-code/unlisted-skills.ts';
import { packageRoot } from '../util/package.ts';
import { parseSkillText } from './files/skill-text.ts';
import { type Skill, skillsIn } from './skill.ts';

/** The skills that ship with spiral-atlas, with the descriptions that the installed plugin hides. */
export function packagedSkills(): Skill[] {
  return skillsIn(join(packageRoot(), 'skills')).map((skill) => ({
    ...skill,
    ...parseSkillText(withShownDescription(skill.text)),
  }));
}
