// Checks that a skill may graduate: it must be the user's own, verified as it stands, and shown to work.

import { isInLockFile } from '../../library/adopt.ts';
import { readDecisions } from '../../library/decisions.ts';
import { contentId, readTree, type Tree } from '../../library/files/tree.ts';
import { verifiedContents } from '../../library/lint/history.ts';
import { decisiveRuns, lintGate, runGate } from '../../library/promotion-gates.ts';
import { patchTargetOf, type Skill, storedSkill } from '../../library/skill.ts';
import { unstoredSkill } from '../../library/unstored-skill.ts';
import type { Project } from '../../project/project.ts';
import { RULES_SKILL } from '../../remedies/rules/rule-index.ts';
import { UserError } from '../../util/errors.ts';
import { quoted } from '../../util/quoted.ts';

interface Revision {
  skill: Skill;
  tree: Tree;
  /** What the skill lacks, each with the next step. Empty once it is validated. */
  missing: string[];
}

function whyNever(project: Project, skill: Skill): string | undefined {
  if (skill.origin || isInLockFile(project, skill))
    return 'it is an outside skill, and so not yours to publish. Point others to its source';
  if (patchTargetOf(skill))
    return 'it is a patch, and does nothing without the outside skill below it. Offer the change to its publisher';
  if (skill.name === RULES_SKILL)
    return "its rules come from this project's sessions. Write what holds elsewhere into a skill of its own";
  return skill.status === 'deprecated' ? 'it is deprecated. Bring it back and validate it first' : undefined;
}

/** Says why the skill does not count as verified. A status can be typed by hand, so the decision log is checked too. */
function verificationGap(project: Project, skill: Skill, tree: Tree): string | undefined {
  const verified = verifiedContents(skill, readDecisions(project));
  const promote = `\`atlas skills promote ${skill.name} --to verified\``;
  if (skill.status !== 'verified') return `It is ${skill.status}, not verified. Run ${promote}.`;
  if (verified.length === 0)
    return `No promotion stands behind its status. Set that to experimental, and run ${promote}.`;
  return verified.includes(contentId(tree)) ? undefined : `It has changed since it was verified. Run ${promote}.`;
}

export function revisionOf(project: Project, name: string): Revision {
  const stored = storedSkill(project, name);
  const skill = stored ?? unstoredSkill(project, name);
  if (!skill)
    throw new UserError(`Neither this project nor your personal skills hold ${quoted(name)}. Give its folder's name.`);
  const never = whyNever(project, skill);
  if (never) throw new UserError(`${name} cannot graduate: ${never}.`);

  const { tree } = readTree(skill.folder);
  const runs = decisiveRuns(project, skill, tree);
  const gap = stored && verificationGap(project, skill, tree);
  // Runs stay on the machine that made them, so a teammate's verification stands unless a run here has failed.
  const needsRun = !stored || gap !== undefined || runs.length > 0;
  const gates = [lintGate(project, skill), ...(needsRun ? [runGate(skill, runs)] : [])];
  const failed = gates.filter(({ passed }) => !passed).map(({ detail }) => detail);
  return { skill, tree, missing: gap ? [...failed, gap] : failed };
}
