// A rule recommended a path or a command, and following it failed.
import type { ObservedSearch } from '../../observe/event.ts';
import { foldTerm, mentionsTerm, searchTermsOf } from '../../observe/terms.ts';
import { isWithin } from '../../util/portable-path.ts';
import { quoted } from '../../util/quoted.ts';
import type { IndexedCall, RuleRoute, Timeline } from '../timeline.ts';
import type { Detection, KindDefinition } from './definition.ts';

export const deadRouteKind: KindDefinition = {
  detect: detectDeadRoutes,
  sharesCalls: false,
  keyType: 'rule',
  problem: ({ name }) => `Followed a rule to ${quoted(name)}, and it led nowhere`,
  lesson: null,
  artifact: () => 'Index update',
  rubric: null,
  isUnseenInRuns: true,
  isAboutOneMachine: () => false,
};

function detectDeadRoutes(timeline: Timeline): Detection[] {
  const { routes } = timeline;
  const ruleFollowed = (call: IndexedCall): string[] => {
    const dead = routes.find((route) => call.at >= (route.since ?? '') && ledNowhere(route, call, timeline));
    return dead ? [dead.rule] : [];
  };
  return timeline.runs(timeline.unclaimed(), ruleFollowed).map(({ key, calls }) => {
    const name = routes.find(({ rule }) => rule === key)?.advice.replaceAll('`', '') ?? key;
    return { key, subject: { name }, level: 2, calls };
  });
}

function ledNowhere(route: RuleRoute, call: IndexedCall, timeline: Timeline): boolean {
  const { deadPath, refusal, searches = [] } = call;
  // A wrong guess below a folder that the rule names is not the rule's fault.
  if (deadPath) return deadPath.cause === 'missing' && route.paths.some((path) => isWithin(deadPath.path, path));
  if (refusal) {
    const [program = ''] = refusal.program.split(' ');
    const isRecommended = refusal.token.split(' ').every((word) => route.words.includes(word));
    return isRecommended && (route.words.includes(program) || route.domain.split(/[\s`]/).includes(program));
  }
  const follows = ({ scope, query }: ObservedSearch): boolean => {
    if (scope.length === 0 || !scope.every((path) => route.paths.includes(path))) return false;
    const sought = searchTermsOf(query).map(foldTerm);
    return route.domain
      .split(' ')
      .flatMap(searchTermsOf)
      .some((term) => mentionsTerm(sought, foldTerm(term)));
  };
  const isFoundThere = (nearby: IndexedCall): boolean =>
    (nearby.searches ?? [])
      .flatMap(({ outcome, scope, files = [] }) => (outcome === 'hit' ? [...scope, ...files] : []))
      .some((found) => route.paths.some((path) => isWithin(path, found)));
  return (
    searches.some((search) => search.outcome === 'empty' && follows(search)) &&
    ![call, ...timeline.before(call, 3), ...timeline.after(call)].some(isFoundThere)
  );
}
