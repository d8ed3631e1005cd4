// Lint rules for a skill that was edited after it was verified, and a patch whose outside skill was updated.
import type { Project } from '../../project/project.ts';
import { type Decision, readDecisions } from '../decisions.ts';
import { lineOfKey } from '../files/skill-text.ts';
import { contentId, readTree } from '../files/tree.ts';
import { finding, type LintFinding } from '../lint-finding.ts';
import { isWrittenFor, patchTargetOf, type Skill } from '../skill.ts';

/** The `contentId` of each revision that was promoted to verified. */
export function verifiedContents(skill: Skill, decisions: readonly Decision[]): (string | undefined)[] {
  return decisions
    .filter(({ skill: name, action, to }) => name === skill.name && action === 'promote' && to === 'verified')
    .map(({ content }) => content);
}

/** Whether a verified skill differs from all its promoted versions. False if it was marked by hand and has none. */
export function hasChangedSinceVerified(skill: Skill, decisions: readonly Decision[]): boolean {
  if (skill.status !== 'verified') return false;
  const verified = verifiedContents(skill, decisions);
  return verified.length > 0 && !verified.includes(contentId(readTree(skill.folder).tree));
}

/** Runs both rules, and returns the findings keyed by skill folder. */
export function historyFindings(project: Project, skills: readonly Skill[]): Map<string, LintFinding[]> {
  const decisions = readDecisions(project);
  const findingsOf = (skill: Skill): LintFinding[] => {
    const findings: LintFinding[] = [];
    const warn = (rule: string, key: string, problem: string, fix: string): void => {
      findings.push(finding('warning', rule, lineOfKey(skill, key), problem, fix));
    };
    if (hasChangedSinceVerified(skill, decisions))
      warn('changed', 'status', 'It has changed since it was verified.', 'Record a run, and promote it again.');
    const base =
      patchTargetOf(skill) === undefined ? undefined : skills.find(({ name }) => name === patchTargetOf(skill));
    if (base?.origin && !isWrittenFor(skill, base)) {
      const fix = `Check it, and write ${base.origin.hash.slice(0, 16)} here.`;
      warn('patch', 'patches-hash', `${base.name} has been updated since this was written.`, fix);
    }
    return findings;
  };
  return new Map(skills.map((skill) => [skill.folder, findingsOf(skill)]));
}
