// Sections that the map lacks, going by what agents keep searching for.

import { isMap } from '../../observe/stale-sections.ts';
import { foldTerm, termsOf } from '../../observe/terms.ts';
import type { Episode } from '../../pain/episode.ts';
import { PAIN_KINDS } from '../../pain/kinds/table.ts';
import { historyFiles } from '../../pain/search-history.ts';
import type { Project } from '../../project/project.ts';
import { statOf } from '../../storage/files.ts';
import { forEachRecord } from '../../storage/log.ts';
import { fieldsOf, stringOf } from '../../util/json.ts';
import { gather } from '../../util/lists.ts';
import { isAbsolute } from '../../util/portable-path.ts';
import { compareText } from '../../util/text.ts';
import { Coverage } from './coverage.ts';
import { mapText } from './sections.ts';

const LEAST_SEARCHES = 3;
const LEAST_SESSIONS = 2;
const MAX_SOURCES = 4;

export interface Suggestion {
  term: string;
  searches: number;
  sessions: number;
  /** The files in which it was found most often. */
  sources: string[];
}

/** Episodes add the searches of imported sessions, which the history does not hold. */
export function suggestSections(project: Project, episodes: readonly Episode[]): Suggestion[] {
  const sought = new Map<
    string,
    { term: string; calls: Set<string>; sessions: Set<string>; files: Map<string, number> }
  >();
  const count = (query: string, session: string, calls: readonly string[], files: readonly string[]): void => {
    for (const term of termsOf(query)) {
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
      count(
        query,
        String(session),
        [String(call)],
        Array.isArray(files) ? files.flatMap((name) => stringOf(name) ?? []) : [],
      );
    });
  }
  for (const { kind, key, session, calls, fix } of episodes) {
    if (PAIN_KINDS[kind].keyType === 'query') count(key, session, calls, fix ? [fix.text] : []);
  }

  const coverage = new Coverage(mapText(project.checkout.root));
  const isSource = (file: string): boolean =>
    !isAbsolute(file) && !isMap(file) && !!statOf(project.tracked(file))?.isFile();
  return gather([...sought.values()], ({ term, calls, sessions, files }) => {
    if (calls.size < LEAST_SEARCHES || sessions.size < LEAST_SESSIONS || coverage.sectionOn(term)) return undefined;
    const sources = [...files]
      .sort((a, b) => b[1] - a[1])
      .map(([file]) => file)
      .filter(isSource);
    return [{ term, searches: calls.size, sessions: sessions.size, sources: sources.slice(0, MAX_SOURCES) }];
  }).sort((a, b) => b.sessions - a.sessions || b.searches - a.searches || compareText(a.term, b.term));
}
