// Picks the skills for the weekly training workflow. It runs `atlas eval` on each first, so that must work too.

import { regressionOf } from '../../evals/regression.ts';
import { findSkillUnderTest } from '../../evals/skill-under-test.ts';
import { storedSkills } from '../../library/skill.ts';
import type { Project } from '../../project/project.ts';
import { UserError } from '../../util/errors.ts';
import { findTrainee } from './trainee.ts';

/** Checks the named skills, or with no names finds all that can be trained. An outside skill and its patch are one. */
export function skillsToSchedule(project: Project, typed: readonly string[], now: Date): string[] {
  const byTrainee = new Map<string, string>();
  for (const name of typed.length > 0 ? typed : storedSkills(project).map((skill) => skill.name)) {
    try {
      const trainee = findTrainee(project, name);
      regressionOf(project, findSkillUnderTest(project, name), {}, now);
      byTrainee.set(trainee.name, name);
    } catch (error) {
      if (typed.length > 0 || !(error instanceof UserError)) throw error;
    }
  }
  if (byTrainee.size > 0) return [...byTrainee.values()];
  throw new UserError('No skill can be trained yet. `atlas train <skill> --dry-run` says what one lacks.');
}
