// Lists each skill with the decisions that were made about it.

import { type Decision, readDecisions } from '../library/decisions.ts';
import { storedSkills } from '../library/skill.ts';
import type { Project } from '../project/project.ts';
import { compareText } from '../util/text.ts';

export interface SkillTrail {
  name: string;
  /** The skill's status, or null if it is no longer in the store. */
  status: string | null;
  /** The decisions about the skill, oldest first. */
  decisions: Decision[];
}

/** Lists the skills, starting with the one that has the latest decision. */
export function skillTrails(project: Project): SkillTrail[] {
  const trails = new Map<string, SkillTrail>(
    storedSkills(project).map(({ name, status }) => [name, { name, status, decisions: [] }]),
  );
  for (const decision of readDecisions(project)) {
    const trail = trails.get(decision.skill) ?? { name: decision.skill, status: null, decisions: [] };
    trail.decisions.push(decision);
    trails.set(trail.name, trail);
  }
  const latest = ({ decisions }: SkillTrail): string => decisions.at(-1)?.at ?? '';
  return [...trails.values()].sort((a, b) => compareText(latest(b), latest(a)));
}
