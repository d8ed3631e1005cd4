import type { ObservedSearch } from '../../observe/event.ts';
import { quoted } from '../../util/quoted.ts';
import type { IndexedCall, Timeline } from '../timeline.ts';
import type { Detection, KindDefinition } from './definition.ts';

export const repeatSearchKind: KindDefinition = {
  detect: detectRepeatSearches,
  sharesCalls: false,
  keyType: 'query',
  problem: ({ name }) => `Ran the same search for ${quoted(name)} again and again`,
  lesson: null,
  artifact: () => 'Index update',
  rubric: null,
  isAboutOneMachine: () => false,
};

/** The call's searches that need no repeating: they gave an answer, and watch nothing that changes. */
function answeredSearches({ searches = [] }: IndexedCall): ObservedSearch[] {
  return searches.filter(({ polling, outcome }) => !polling && outcome !== 'error' && outcome !== 'unknown');
}

function detectRepeatSearches(timeline: Timeline): Detection[] {
  const used = new Set<IndexedCall>();
  return timeline
    .runs(timeline.unclaimed(), (call) => answeredSearches(call).map(({ signature }) => signature))
    .filter(({ calls }) => timeline.recursInWindow(calls, timeline.thresholds.repeatSearches))
    .flatMap(({ key, calls }) => {
      if (calls.some((call) => used.has(call))) return [];
      for (const call of calls) used.add(call);
      const { query } = calls.flatMap(answeredSearches).find(({ signature }) => signature === key) as ObservedSearch;
      // The first search was needed, so only its repeats are wasted.
      return { key: query, subject: { name: query }, level: 2, calls, wasted: calls.length - 1 };
    });
}
