import { foldTerm, isDistinctive } from '../../observe/terms.ts';
import { quoted } from '../../util/quoted.ts';
import { missedTerms } from '../missed-terms.ts';
import type { KindDefinition } from './definition.ts';

export const emptySearchKind: KindDefinition = {
  detect: (timeline) => missedTerms(timeline).filter(({ fix }) => !fix),
  sharesCalls: false,
  keyType: 'query',
  foldKey: foldTerm,
  problem: ({ name }) => `Kept searching for ${quoted(name)} and finding nothing`,
  lesson: null,
  artifact: () => 'Index update',
  rubric: null,
  isAboutOneMachine: () => false,
  isMinor: ({ name }) => !isDistinctive(name),
};
