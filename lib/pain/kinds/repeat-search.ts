import type { Search } from '../../observe/event.ts';
import type { Detection, Moment, Timeline } from '../window.ts';

function repeatable({ call }: Moment): Search[] {
  return (
    call.searches?.filter(({ polling, outcome }) => !polling && outcome !== 'error' && outcome !== 'unknown') ?? []
  );
}

export function repeatSearches(timeline: Timeline): Detection[] {
  const used = new Set<Moment>();
  return timeline
    .runs(timeline.free(), (moment) => repeatable(moment).map(({ signature }) => signature))
    .flatMap(({ key: signature, moments }): Detection[] => {
      if (moments.some((moment) => used.has(moment)) || !timeline.reaches(moments, timeline.thresholds.repeatSearches))
        return [];
      for (const moment of moments) used.add(moment);
      const { query } = repeatable(moments[0] as Moment).find((search) => search.signature === signature) as Search;
      // The first of them was needed.
      return [
        { kind: 'repeat-search', key: query, subject: { name: query }, level: 2, moments, wasted: moments.length - 1 },
      ];
    });
}
