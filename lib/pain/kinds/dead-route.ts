import type { Search } from '../../observe/event.ts';
import { foldTerm, mentions, termsOf } from '../../observe/terms.ts';
import { isWithin } from '../../util/portable-path.ts';
import type { Detection, Moment, Route, Timeline } from '../window.ts';

export function deadRoutes(timeline: Timeline): Detection[] {
  const { routes } = timeline;
  if (routes.length === 0) return [];
  const ruleFollowed = (moment: Moment): string[] => {
    const route = routes.find(
      (candidate) => moment.call.at >= (candidate.since ?? '') && ledNowhere(candidate, moment, timeline),
    );
    return route ? [route.rule] : [];
  };
  return timeline.runs(timeline.free(), ruleFollowed).map(({ key, moments }) => ({
    kind: 'dead-route',
    key,
    subject: { name: routes.find(({ rule }) => rule === key)?.advice.replaceAll('`', '') ?? key },
    level: 2,
    moments,
  }));
}

function ledNowhere(route: Route, moment: Moment, timeline: Timeline): boolean {
  const { deadPath, refusal, searches = [] } = moment.call;
  // A wrong guess below a folder that the rule names is not the rule's fault.
  if (deadPath) return deadPath.cause === 'missing' && route.paths.some((path) => isWithin(deadPath.path, path));
  if (refusal) {
    const [program = ''] = refusal.program.split(' ');
    const isRecommended = refusal.token.split(' ').every((word) => route.words.includes(word));
    return isRecommended && (route.words.includes(program) || route.domain.split(/[\s`]/).includes(program));
  }
  const follows = ({ scope, query }: Search): boolean => {
    if (scope.length === 0 || !scope.every((path) => route.paths.includes(path))) return false;
    const sought = termsOf(query).map(foldTerm);
    return route.domain
      .split(' ')
      .flatMap(termsOf)
      .some((term) => mentions(sought, foldTerm(term)));
  };
  const isFoundThere = ({ call }: Moment): boolean =>
    (call.searches ?? [])
      .flatMap(({ outcome, scope, files = [] }) => (outcome === 'hit' ? [...scope, ...files] : []))
      .some((found) => route.paths.some((path) => isWithin(path, found)));
  return (
    searches.some((search) => search.outcome === 'empty' && follows(search)) &&
    ![moment, ...timeline.before(moment, 3), ...timeline.after(moment)].some(isFoundThere)
  );
}
