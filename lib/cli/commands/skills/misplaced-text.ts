// How `skills list`, `lint` and `sync` name the skills that lie in category folders.
import { findingText, type LintFinding } from '../../../library/lint-finding.ts';
import { placementFindings } from '../../../library/misplaced.ts';
import { type Skill, skillDisplayPath } from '../../../library/skill.ts';
import type { Project } from '../../../project/project.ts';
import { oneLine } from '../../../util/text.ts';

interface MisplacedReport {
  name: string;
  path: string;
  findings: LintFinding[];
}

export function reportMisplaced(project: Project, skills: readonly Skill[]): MisplacedReport[] {
  return skills.map((skill) => ({
    name: skill.name,
    path: skillDisplayPath(project, skill),
    findings: placementFindings(skill),
  }));
}

export function misplacedLines(reports: readonly MisplacedReport[]): string[] {
  return reports.flatMap(({ path, findings }) => findings.map((found) => oneLine(findingText(found, path))));
}
