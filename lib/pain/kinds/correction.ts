// The user told the agent that it got something wrong. The ledger joins alike corrections into one pain.
import { quoted } from '../../util/quoted.ts';
import type { KindDefinition } from './definition.ts';

export const correctionKind: KindDefinition = {
  detect: ({ prompts }) =>
    prompts.flatMap(({ correction, ...prompt }) =>
      correction ? { key: prompt.id, subject: { name: correction }, level: 3, calls: [], prompt } : [],
    ),
  sharesCalls: false,
  keyType: 'other',
  problem: ({ name }) => `The user corrected the agent: ${quoted(name, 300)}`,
  lesson: null,
  artifact: () => 'Skill',
  rubric: null,
  isUnseenInRuns: true,
  isAboutOneMachine: () => false,
  isSaying: true,
};
