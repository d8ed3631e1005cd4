// The user stated a rule that is meant to last. It is no mistake of the agent's, and matters once it has to be repeated.
import { quoted } from '../../util/quoted.ts';
import type { KindDefinition } from './definition.ts';

export const instructionKind: KindDefinition = {
  detect: ({ prompts }) =>
    prompts.flatMap(({ instructions = [], ...prompt }) =>
      instructions.map((name, at) => ({ key: `${prompt.id}:${at}`, subject: { name }, level: 1, calls: [], prompt })),
    ),
  // One prompt can state several rules.
  sharesCalls: true,
  keyType: 'other',
  problem: ({ name }) => `The user gave a standing instruction: ${quoted(name, 300)}`,
  lesson: null,
  artifact: () => 'Skill',
  rubric: null,
  isUnseenInRuns: true,
  isAboutOneMachine: () => false,
  isMinor: (_, sessions) => sessions < 2,
  isSaying: true,
};
