import type { ObservedSearch } from '../../observe/event.ts';
import { foldTerm, isDistinctive } from '../../observe/terms.ts';
import { codeSpan } from '../../util/markdown.ts';
import { quoted } from '../../util/quoted.ts';
import { missedTerms } from '../missed-terms.ts';
import { pathRubric } from '../rubrics.ts';
import { isSafeToken } from '../safe-tokens.ts';
import type { KindDefinition, LessonContent, PainFacts } from './definition.ts';

export const hardFindKind: KindDefinition = {
  detect: (timeline) => missedTerms(timeline).filter(({ fix }) => fix),
  sharesCalls: false,
  keyType: 'query',
  foldKey: foldTerm,
  problem: ({ name }) => `Needed several searches to find ${quoted(name)}`,
  remedy: (fix) => `it is in ${quoted(fix)}`,
  lesson: { write: locationLesson, isKnownFix: false },
  artifact: () => 'Index update',
  rubric: ({ fixes }) => pathRubric(fixes[0]?.text, { checks: [{ 'wasted-calls': 0 }] }),
  isAboutOneMachine: () => false,
  isMinor: ({ name }) => !isDistinctive(name),
};

function locationLesson({ subject: { name }, fixes: [best, runnerUp] }: PainFacts): LessonContent | undefined {
  const isSettled = best && best.count > (runnerUp?.count ?? 0);
  if (!isSettled || !isSafeToken(name, 'name') || !isSafeToken(best.text, 'path')) return undefined;
  const [term, file] = [codeSpan(name), codeSpan(best.text)];
  const missesInFile = ({ query, scope, outcome }: ObservedSearch): boolean =>
    outcome === 'empty' && scope[0] === best.text && foldTerm(query) === foldTerm(name);
  return {
    item: `To find ${term}, open ${file}`,
    checks: [{ is: 'holding', path: best.text, text: name }],
    hasRemedy: true,
    asRule: { verb: 'searching', domain: `for ${term}`, use: file, never: 'a search of the whole tree' },
    isContradictedBy: ({ searches = [] }) => searches.some(missesInFile),
  };
}
