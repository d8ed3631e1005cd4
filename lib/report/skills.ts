// Skills as `--json` shows them. Fields may be added, never removed or changed.
import type { Origin } from '../library/files/origin.ts';
import { ownField, type SkillStatus } from '../library/files/skill-text.ts';
import type { LintFinding } from '../library/lint-finding.ts';
import { skillsInPlace } from '../library/mirrors/sync.ts';
import { patchTargetOf, type Skill, skillDisplayPath, storedSkills } from '../library/skill.ts';
import type { Project } from '../project/project.ts';

/** Where a skill lives. `in-place` is the user's own, in a mirror's folder; `packaged` ships with spiral-atlas. */
export type SkillHome = 'store' | 'in-place' | 'packaged';

interface SkillReport {
  name: string;
  description: string;
  status: SkillStatus;
  version: string | null;
  mode: string | null;
  tier: string | null;
  home: SkillHome;
  path: string;
  origin: Origin | null;
  patches: string | null;
  /** The problems found while parsing the skill. `atlas skills lint` checks more. */
  findings: LintFinding[];
}

export function projectSkills(project: Project): [Skill, SkillHome][] {
  return [
    ...storedSkills(project).map((skill): [Skill, SkillHome] => [skill, 'store']),
    ...skillsInPlace(project).map((skill): [Skill, SkillHome] => [skill, 'in-place']),
  ];
}

export function reportSkill(project: Project, skill: Skill, home: SkillHome): SkillReport {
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
    path: skillDisplayPath(project, skill),
    origin: origin ?? null,
    patches: patchTargetOf(skill) ?? null,
    findings,
  };
}
