// What was true of a skill when it was promoted or written, and no longer is.
import type { Project } from '../../project/project.ts';
import { type Decision, readDecisions } from '../decisions.ts';
import { lineOfKey } from '../files/skill-text.ts';
import { contentId, readTree } from '../files/tree.ts';
import { type Finding, finding } from '../finding.ts';
import { isWrittenFor, patchedBy, type Skill } from '../skill.ts';

/** The `contentId` of each revision that was promoted to verified. */
export function verifiedContents(skill: Skill, decisions: readonly Decision[]): (string | undefined)[] {
  return decisions
    .filter(({ skill: name, action, to }) => name === skill.name && action === 'promote' && to === 'verified')
    .map(({ content }) => content);
}

/** A status that a person wrote by hand has no decision behind it, and is taken at its word. */
export function hasChangedSinceVerified(skill: Skill, decisions: readonly Decision[]): boolean {
  if (skill.status !== 'verified') return false;
  const verified = verifiedContents(skill, decisions);
  return verified.length > 0 && !verified.includes(contentId(readTree(skill.folder).tree));
}

/** By the skill's folder. */
export function historyFindings(project: Project, skills: readonly Skill[]): Map<string, Finding[]> {
  const decisions = readDecisions(project);
  const findingsOf = (skill: Skill): Finding[] => {
    const findings: Finding[] = [];
    const base = patchedBy(skill) === undefined ? undefined : skills.find(({ name }) => name === patchedBy(skill));
    if (hasChangedSinceVerified(skill, decisions))
      findings.push(
        finding(
          'warning',
          'changed',
          lineOfKey(skill, 'status'),
          'It has changed since it was verified.',
          'Record a run, and promote it again.',
        ),
      );
    if (base?.origin && !isWrittenFor(skill, base))
      findings.push(
        finding(
          'warning',
          'patch',
          lineOfKey(skill, 'patches-hash'),
          `${base.name} has been updated since this was written.`,
          `Check it, and write ${base.origin.hash.slice(0, 16)} here.`,
        ),
      );
    return findings;
  };
  return new Map(skills.map((skill) => [skill.folder, findingsOf(skill)]));
}
