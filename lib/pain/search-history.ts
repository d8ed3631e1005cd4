// The search history (pain level 1): one line for each search, written without telling the model.

import * as z from 'zod/mini';
import type { AgentEvent, CallEvent, ObservedSearch } from '../observe/event.ts';
import { foldTerm, mentionsTerm, searchTermsOf } from '../observe/terms.ts';
import { recordFault } from '../project/diagnostics/faults.ts';
import { HISTORY_PATH } from '../project/paths.ts';
import { privateFile } from '../project/private-files/keep-out-of-git.ts';
import type { Project } from '../project/project.ts';
import { defineLog } from '../storage/define-log.ts';
import { readCache, statOf, writeCache } from '../storage/files.ts';
import { tailText } from '../storage/read-lines.ts';
import { isTrackedEntry, leadsOutside, realPath } from '../storage/symlink-guard.ts';
import { UserError } from '../util/errors.ts';
import type { Fields } from '../util/json.ts';

/** Builds the history's lines for one event, given its agent's events in order. */
export function historyLines(events: readonly AgentEvent[], event: AgentEvent, window: number): Fields[] {
  if (event.type !== 'call' || !event.searches) return [];
  const position = events.findLastIndex(({ id }) => id === event.id);
  const recent = events.slice(Math.max(0, position - window), Math.max(0, position));
  const resetAt = recent.findLastIndex(
    (earlier) => earlier.type === 'prompt' || (earlier.type === 'call' && earlier.effect === 'edit'),
  );
  const earlier = recent.slice(resetAt + 1).flatMap((other) => (other as CallEvent).searches ?? []);
  return event.searches.map((search) => ({
    timestamp: event.at,
    query: search.query,
    tool: event.tool,
    channel: search.channel,
    scope: search.scope,
    outcome: search.outcome,
    files: search.files?.slice(0, 3),
    retries: retriesBefore(search, earlier),
    session: event.session,
    agent: event.agent,
    call: event.id,
  }));
}

/** Counts the earlier searches that were the same, or that missed on one of this search's terms. */
function retriesBefore(search: ObservedSearch, earlier: readonly ObservedSearch[]): number {
  const foldedTerms = ({ query }: ObservedSearch): string[] => searchTermsOf(query).map(foldTerm);
  const missedOnATerm = (other: ObservedSearch): boolean => {
    if (other.outcome !== 'empty' && other.outcome !== 'noise') return false;
    const [ours, theirs] = [foldedTerms(search), foldedTerms(other)];
    return theirs.some((term) => mentionsTerm(ours, term)) || ours.some((term) => mentionsTerm(theirs, term));
  };
  return earlier.filter((other) => other.signature === search.signature || missedOnATerm(other)).length;
}

/** Returns whether the file had ended in half a line. */
export function appendSearchHistory(project: Project, lines: readonly Fields[], rotateKb: number): boolean {
  if (lines.length === 0) return false;
  try {
    const file = privateFile(project, HISTORY_PATH);
    refuseCommittedHistory(project, file);
    const log = defineLog({ file: () => file, schema: () => z.custom<Fields>(), rotateBytes: rotateKb * 1024 });
    return log().append(lines).wasTorn;
  } catch (error) {
    // The refusal is only recorded, so that the hook still goes on to write its episodes to the ledger.
    if (!(error instanceof UserError)) throw error;
    recordFault(project, 'hook-error', error.message, new Date());
    return false;
  }
}

/** Throws if the history is committed, which would share the searches. Git is asked only when the file is a new one. */
function refuseCommittedHistory(project: Project, file: string): void {
  const stats = statOf(file);
  if (!stats) return;
  const [identity, cache] = [`${stats.ino} ${stats.birthtimeMs}`, project.local('cache', 'own-history.json')];
  if (readCache(cache) === identity) return;
  if (isTrackedEntry(realPath(file)))
    throw new UserError(`${HISTORY_PATH} is committed, so no search is written to it. Remove it with \`git rm\`.`);
  writeCache(cache, identity);
}

/** The rotated history file and the current one, except any that a link leads out of the checkout. */
export function historyFiles(project: Project): string[] {
  return [`${project.shared(HISTORY_PATH)}.1`, project.shared(HISTORY_PATH)].filter(
    (file) => !leadsOutside(file) && statOf(file)?.isFile(),
  );
}

/** The last thousand lines or so, as text. */
export function recentHistory(project: Project): string {
  return historyFiles(project)
    .map((file) => tailText(file, 384 * 1024))
    .join('');
}
