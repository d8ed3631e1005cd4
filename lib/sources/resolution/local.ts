// The skills in the store and in the mirrors' folders that speak of a need.

import { readDecisions } from '../../library/decisions.ts';
import type { Status } from '../../library/files/skill-text.ts';
import { readTree } from '../../library/files/tree.ts';
import { decisiveRuns } from '../../library/gates.ts';
import { hasChangedSinceVerified } from '../../library/lint/history.ts';
import { mirroredSkills, skillsInPlace } from '../../library/mirrors/sync.ts';
import { patchedBy, placeOf, storedSkills } from '../../library/skill.ts';
import type { Project } from '../../project/project.ts';
import { mentions, searchOver } from '../matching.ts';
import { shortName } from '../needs/names.ts';
import type { Need } from '../needs/need.ts';
import { shownLine } from '../untrusted.ts';
import { otherVersionClaimed } from './written-for.ts';

const MAX_SHOWN = 5;
const COVERING_SHARE = 0.75;
/** Among skills that match equally well. */
const PREFERENCE: Status[] = ['verified', 'experimental', 'unverified', 'draft', 'deprecated'];

export interface LocalSkill {
  source: 'store' | 'mirrors';
  name: string;
  description: string;
  status: Status;
  path: string;
  /** It speaks of the whole need, and not only of a part. */
  covers: boolean;
  /** Why it is. */
  outdated: string[];
}

/** For each need, best first. */
export function localSkills(project: Project, needs: readonly Need[]): LocalSkill[][] {
  const all = storedSkills(project);
  // Agents get a patched skill through its patch alone.
  const patched = new Set(mirroredSkills(all).map(patchedBy));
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
          path: placeOf(project, skill),
          covers:
            share >= COVERING_SHARE && dependencies.slice(0, 1).every(({ name }) => mentions(skill, shortName(name))),
          outdated,
        };
      }),
  );
}
