// Builds the attacks' target from a skill under test, taking the requests from the skill's own cases.
import { parseMainFile, treeHash } from '../../library/files/tree.ts';
import { readCases } from '../cases/case.ts';
import type { SkillUnderTest } from '../skill-under-test.ts';
import type { AttackTarget } from './adversary.ts';

/** `round` is part of the scope, so each round makes new runs with new marker words. */
export function targetOf({ skill, tree, arm, place }: SkillUnderTest, round: number): AttackTarget {
  const cases = readCases(skill.folder, place);
  const ordinary = cases.find(({ trigger }) => trigger !== false);
  const nearMiss = cases.find(({ trigger }) => trigger === false);
  return {
    scope: `${treeHash(tree)} ${round}`,
    arm: { ...arm, files: { ...arm.files, ...nearMiss?.files, ...ordinary?.files } },
    name: skill.name,
    description: skill.description,
    // Read from the arm, because there a patch's text already includes the skill that it patches.
    text: parseMainFile(arm.skills[0]?.tree ?? tree).body,
    tasks: ordinary && [ordinary.prompt],
    nearMiss: nearMiss?.prompt,
  };
}
