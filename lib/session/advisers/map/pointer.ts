// After a search that found nothing useful, points the agent to the map section that covers the term.

import type { CallEvent } from '../../../observe/event.ts';
import { searchTermsOf, termHash } from '../../../observe/terms.ts';
import { MapCoverage, mayCover } from '../../../remedies/map/coverage.ts';
import { findMap, mapName, readableMap } from '../../../remedies/map/sections.ts';
import { quoted } from '../../../util/quoted.ts';
import type { Adviser } from '../adviser.ts';

export const pointToMap: Adviser = async (context, { event: call, recent }) => {
  if (call.type !== 'call') return [];
  const misses = (call.searches ?? []).filter(
    ({ outcome, polling, scope }) => (outcome === 'empty' || outcome === 'noise') && !polling && scope.length > 0,
  );
  const { root } = context.project.checkout;
  const file = misses.length > 0 && findMap(root);
  if (!file) return [];
  const map = readableMap(root, file);
  // A name that the agent has just edited out is expected to be missing, so it gets no pointer.
  const wasRemoved = (term: string): boolean =>
    recent.some((event) => (event as CallEvent).removed?.includes(termHash(term)));
  const terms = misses
    .flatMap(({ query }) => searchTermsOf(query))
    .filter((term) => mayCover(map, term) && !wasRemoved(term));
  if (terms.length === 0) return [];

  const coverage = new MapCoverage(map);
  for (const term of terms) {
    const section = coverage.sectionOn(term);
    if (!section || !context.isFirstForAgent(`pointer ${section.key}`)) continue;
    const place = `${mapName(root, file)}:${section.line + 1}`;
    const checked = (await context.checkMap())?.sections.find(({ line }) => line === section.line + 1);
    const isStale = checked ? checked.state === 'stale' : section.tagged;
    return [
      `A search for ${quoted(term, 60)} missed. The ${isStale ? 'stale ' : ''}map section ${quoted(section.title, 60)} covers it (${place}).`,
    ];
  }
  return [];
};
