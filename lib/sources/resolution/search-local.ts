// Searches the store and the mirrors' folders for skills that match a need.

import { readDecisions } from '../../library/decisions.ts';
import type { SkillStatus } from '../../library/files/skill-text.ts';
import { readTree } from '../../library/files/tree.ts';
import { hasChangedSinceVerified } from '../../library/lint/history.ts';
import { mirroredSkills, skillsInPlace } from '../../library/mirrors/sync.ts';
import { decisiveRuns } from '../../library/promotion-gates.ts';
import { patchTargetOf, skillDisplayPath, storedSkills } from '../../library/skill.ts';
import type { Project } from '../../project/project.ts';
import { hasAllKeywords, searchOver } from '../matching.ts';
import { shortName } from '../needs/names.ts';
import type { Need } from '../needs/need.ts';
import { shownLine } from '../untrusted-text.ts';
import { otherVersionClaimed } from './claimed-version.ts';

const MAX_SHOWN = 5;
const COVERING_SHARE = 0.75;
/** The order of statuses that breaks ties between skills that match equally well. */
const PREFERENCE: SkillStatus[] = ['verified', 'experimental', 'unverified', 'draft', 'deprecated'];

export interface LocalSkill {
  source: 'store' | 'mirrors';
  name: string;
  description: string;
  status: SkillStatus;
  path: string;
  /** Whether the skill matches the whole need, and not only a part. */
  covers: boolean;
  /** The reasons why the skill is outdated. Empty if it is current. */
  outdated: string[];
}

/** Returns the matching skills for each need, best first. */
export function localSkills(project: Project, needs: readonly Need[]): LocalSkill[][] {
  const all = storedSkills(project);
  // An outside skill with a live patch is left out, since agents get only the patch.
  const patched = new Set(mirroredSkills(all).map(patchTargetOf));
  const stored = new Set(all.filter(({ name }) => !patched.has(name)));
  const search = searchOver(
    [...stored, ...skillsInPlace(project)],
    needs.map(({ topic }) => topic),
  );
  const decisions = readDecisions(project);
  return needs.map(({ topic, dependencies }) =>
    search(topic)
      .sort((a, b) => b.share - a.share || PREFERENCE.indexOf(a.item.status) - PREFERENCE.indexOf(b.item.status))
      .slice(0, MAX_SHOWN)
      .map(({ item: skill, share }) => {
        const outdated = dependencies.flatMap((dependency) => {
          const claim = otherVersionClaimed(skill, dependency);
          return claim
            ? `it is written for ${dependency.name} ${shownLine(claim, 60)}, and the project has ${dependency.version}`
            : [];
        });
        if (skill.status === 'deprecated') outdated.push('it is deprecated');
        if (stored.has(skill) && hasChangedSinceVerified(skill, decisions))
          outdated.push('it has changed since it was verified');
        if (stored.has(skill) && decisiveRuns(project, skill, readTree(skill.folder).tree).at(-1)?.result === 'fail')
          outdated.push('its last recorded run failed');
        return {
          source: stored.has(skill) ? 'store' : 'mirrors',
          name: skill.name,
          description: skill.description,
          status: skill.status,
          path: skillDisplayPath(project, skill),
          covers:
            share >= COVERING_SHARE &&
            dependencies.slice(0, 1).every(({ name }) => hasAllKeywords(skill, shortName(name))),
          outdated,
        };
      }),
  );
}
