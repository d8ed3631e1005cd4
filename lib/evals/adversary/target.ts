// A skill of the user's, as the attacks need it.
import { parseSkillText } from '../../library/files/skill-text.ts';
import { mainFile, treeHash } from '../../library/files/tree.ts';
import { readCases } from '../cases/case.ts';
import type { Subject } from '../subject.ts';
import type { Target } from './adversary.ts';

/** Each `round` has runs and markers of its own. */
export function targetOf({ skill, tree, arm, place }: Subject, round: number): Target {
  const cases = readCases(skill.folder, place);
  const ordinary = cases.find(({ trigger }) => trigger !== false);
  const nearMiss = cases.find(({ trigger }) => trigger === false);
  return {
    scope: `${treeHash(tree)} ${round}`,
    arm: { ...arm, files: { ...arm.files, ...nearMiss?.files, ...ordinary?.files } },
    name: skill.name,
    description: skill.description,
    // A patch's arm holds the text that it includes.
    text: parseSkillText(mainFile(arm.skills[0]?.tree ?? tree).toString('utf8')).body,
    tasks: ordinary && [ordinary.prompt],
    nearMiss: nearMiss?.prompt,
  };
}
