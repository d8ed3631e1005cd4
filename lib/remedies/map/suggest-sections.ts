// Sections that the map lacks, going by what agents keep searching for.

import { isMap } from '../../observe/stale-sections.ts';
import { foldTerm, searchTermsOf } from '../../observe/terms.ts';
import type { Episode } from '../../pain/episode.ts';
import { PAIN_KINDS } from '../../pain/kinds/table.ts';
import { historyFiles } from '../../pain/search-history.ts';
import type { Project } from '../../project/project.ts';
import { statOf } from '../../storage/files.ts';
import { forEachRecord } from '../../storage/read-lines.ts';
import { fieldsOf, stringOf } from '../../util/json.ts';
import { isAbsolute } from '../../util/portable-path.ts';
import { compareText } from '../../util/text.ts';
import { MapCoverage } from './coverage.ts';
import { mapText } from './sections.ts';

const MIN_SEARCHES = 3;
const MIN_SESSIONS = 2;
const MAX_SOURCES = 4;

type SoughtTerm = { term: string; calls: Set<string>; sessions: Set<string>; files: Map<string, number> };

interface SectionSuggestion {
  term: string;
  searches: number;
  sessions: number;
  /** The files in which the term was found most often. */
  sources: string[];
}

/** Counts searches in the history and in `episodes`, which add those of imported sessions. */
export function suggestSections(project: Project, episodes: readonly Episode[]): SectionSuggestion[] {
  const sought = new Map<string, SoughtTerm>();
  const count = (query: string, session: string, calls: readonly string[], files: readonly string[]): void => {
    for (const term of searchTermsOf(query)) {
      const entry = sought.get(foldTerm(term)) ?? { term, calls: new Set(), sessions: new Set(), files: new Map() };
      sought.set(foldTerm(term), entry);
      entry.sessions.add(session);
      for (const call of calls) entry.calls.add(call);
      for (const file of files) entry.files.set(file, (entry.files.get(file) ?? 0) + 1);
    }
  };
  for (const file of historyFiles(project)) {
    forEachRecord(file, (value) => {
      const { query, session, call, scope, files } = fieldsOf(value) ?? {};
      if (typeof query !== 'string' || !Array.isArray(scope) || scope.length === 0) return;
      const found = Array.isArray(files) ? files.flatMap((name) => stringOf(name) ?? []) : [];
      count(query, String(session), [String(call)], found);
    });
  }
  for (const { kind, key, session, calls, fix } of episodes) {
    if (PAIN_KINDS[kind].keyType === 'query') count(key, session, calls, fix ? [fix.text] : []);
  }

  const coverage = new MapCoverage(mapText(project.checkout.root));
  const isSource = (file: string): boolean =>
    !isAbsolute(file) && !isMap(file) && !!statOf(project.tracked(file))?.isFile();
  const suggestions = [...sought.values()].flatMap(({ term, calls, sessions, files }) => {
    if (calls.size < MIN_SEARCHES || sessions.size < MIN_SESSIONS || coverage.sectionOn(term)) return [];
    const sources = [...files]
      .sort((a, b) => b[1] - a[1])
      .map(([file]) => file)
      .filter(isSource);
    return [{ term, searches: calls.size, sessions: sessions.size, sources: sources.slice(0, MAX_SOURCES) }];
  });
  return suggestions.sort((a, b) => b.sessions - a.sessions || b.searches - a.searches || compareText(a.term, b.term));
}
