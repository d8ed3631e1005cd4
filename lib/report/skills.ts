// Skills as `--json` shows them. Fields may be added, never removed or changed.
import { join } from 'node:path';
import type { Origin } from '../library/files/origin.ts';
import { ownField, type Status } from '../library/files/skill-text.ts';
import type { Finding } from '../library/finding.ts';
import { skillsInPlace } from '../library/mirrors/sync.ts';
import { patchedBy, placeOf, type Skill, skillsIn, storedSkills } from '../library/skill.ts';
import type { Project } from '../project/project.ts';
import { packageRoot } from '../util/package.ts';

/** Where a skill lives. `in-place` is the user's own, in a mirror's folder; `packaged` ships with spiral-atlas. */
export type Home = 'store' | 'in-place' | 'packaged';

interface SkillReport {
  name: string;
  description: string;
  status: Status;
  version: string | null;
  mode: string | null;
  tier: string | null;
  home: Home;
  path: string;
  origin: Origin | null;
  patches: string | null;
  /** The problems found while parsing the skill. `atlas skills lint` checks more. */
  findings: Finding[];
}

export function packagedSkills(): Skill[] {
  return skillsIn(join(packageRoot(), 'skills'));
}

export function projectSkills(project: Project): [Skill, Home][] {
  return [
    ...storedSkills(project).map((skill): [Skill, Home] => [skill, 'store']),
    ...skillsInPlace(project).map((skill): [Skill, Home] => [skill, 'in-place']),
  ];
}

export function reportSkill(project: Project, skill: Skill, home: Home): SkillReport {
  const { name, description, status, origin, findings } = skill;
  const field = (key: string): string | null => ownField(skill, key) ?? null;
  return {
    name,
    description,
    status,
    version: field('version'),
    mode: field('mode'),
    tier: field('tier'),
    home,
    path: placeOf(project, skill),
    origin: origin ?? null,
    patches: patchedBy(skill) ?? null,
    findings,
  };
}
