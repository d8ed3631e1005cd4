// Leaves out the gaps that an existing skill covers, and the sequences that the instructions give.

import { nicheOf } from '../../../library/armory.ts';
import { skillsInPlace } from '../../../library/mirrors/sync.ts';
import { storedSkills } from '../../../library/skill.ts';
import type { Project } from '../../../project/project.ts';
import { localSkills } from '../../../sources/resolution/search-local.ts';
import type { Gap } from '../gap.ts';
import { givenByInstructions } from './in-instructions.ts';

/** Drops the covered gaps. A draft counts as cover, since it is on its way; a deprecated skill does not. */
export function withoutSkilled(project: Project, gaps: readonly Gap[]): Gap[] {
  const skills = [...storedSkills(project), ...skillsInPlace(project)].filter(({ status }) => status !== 'deprecated');
  const niches = new Set(skills.map(nicheOf));
  const needs = gaps.map((gap) => subjectsOf(gap).join(' ')).map((text) => ({ text, topic: text, dependencies: [] }));
  const matches = localSkills(project, needs);
  const isGiven = givenByInstructions(project);
  // A sequence is looked for in a skill's body, since a description seldom names the commands.
  const isSpeltOut = (gap: Gap): boolean =>
    gap.kind === 'sequence' &&
    (skills.some(({ body }) => subjectsOf(gap).every((command) => body.includes(command))) || isGiven(subjectsOf(gap)));
  return gaps.filter(
    (gap, at) =>
      !niches.has(`pain-${gap.id}`) &&
      !niches.has(`gap-${gap.id}`) &&
      !matches[at]?.some(({ covers, status }) => covers && status !== 'deprecated') &&
      !isSpeltOut(gap),
  );
}

/** The captured text in a gap's topic, without our own words around it. */
function subjectsOf({ topic }: Gap): string[] {
  const spans = [...topic.matchAll(/(`+)(.+?)\1(?!`)/g)].map(([, , text = '']) => text.trim());
  return spans.length > 0 ? spans : [topic];
}
