// Finds searches that keep missing on one term: a `hard-find` if they end in a fix, else an `empty-search`.

import type { ObservedSearch } from '../observe/event.ts';
import { foldTerm, mentionsTerm, searchTermsOf, termHash } from '../observe/terms.ts';
import { baseName, isWithin } from '../util/portable-path.ts';
import type { Detection, ObservedFix } from './kinds/definition.ts';
import { type IndexedCall, type Timeline, turnsOf } from './timeline.ts';

const TURNS_TO_OPEN = 3;

interface Attempt {
  call: IndexedCall;
  search: ObservedSearch;
  terms: string[];
  folded: string[];
  missed: boolean;
}

interface Chain {
  term: string;
  misses: Attempt[];
  hit?: Attempt;
}

/** Caches the result for the two kinds. A second pass would differ, since the first kind has claimed calls by then. */
const results = new WeakMap<Timeline, Detection[]>();

export function missedTerms(timeline: Timeline): Detection[] {
  const detections = results.get(timeline) ?? detectMissedTerms(timeline);
  results.set(timeline, detections);
  return detections;
}

function detectMissedTerms(timeline: Timeline): Detection[] {
  const attempts = timeline.unclaimed().flatMap((call) =>
    (call.searches ?? []).flatMap((search): Attempt[] => {
      const missed = (search.outcome === 'empty' || search.outcome === 'noise') && !search.polling;
      const terms = searchTermsOf(search.query);
      const counts = missed ? !confirmsRemoval(terms, call, timeline) : search.outcome === 'hit';
      return counts ? [{ call, search, terms, folded: terms.map(foldTerm), missed }] : [];
    }),
  );

  const detections: Detection[] = [];
  const used = new Set<IndexedCall>();
  attempts.forEach((attempt, at) => {
    if (!attempt.missed || used.has(attempt.call)) return;
    const chains = candidateTerms(attempts, at, timeline).map((term) => chainFrom(attempts, at, term, used, timeline));
    const detection = chains
      .sort((a, b) => b.misses.length - a.misses.length || b.term.length - a.term.length)
      .reduce<Detection | undefined>((found, chain) => found ?? classify(chain, timeline), undefined);
    if (!detection) return;
    detections.push(detection);
    for (const call of detection.calls) used.add(call);
  });
  return detections;
}

/** Whether a recent edit removed one of the terms. After a rename, finding nothing is the hoped-for answer. */
function confirmsRemoval(terms: readonly string[], call: IndexedCall, timeline: Timeline): boolean {
  const removed = timeline.before(call, 2 * timeline.thresholds.window).flatMap((edit) => edit.removed ?? []);
  return terms.some((term) => removed.includes(termHash(term)));
}

/** The miss's own terms, and the shorter ones that the next searches fall back to. */
function candidateTerms(attempts: readonly Attempt[], at: number, timeline: Timeline): string[] {
  const first = attempts[at] as Attempt;
  const next = attempts.slice(at + 1, at + timeline.thresholds.window).filter(({ missed }) => missed);
  const shorter = next.flatMap(({ terms }) => terms).filter((term) => mentionsTerm(first.folded, foldTerm(term)));
  return [...new Set([...first.terms, ...shorter])];
}

/** Collects the nearby misses on a term, up to the first hit. */
function chainFrom(
  attempts: readonly Attempt[],
  from: number,
  term: string,
  used: ReadonlySet<IndexedCall>,
  timeline: Timeline,
): Chain {
  const folded = foldTerm(term);
  const misses = [attempts[from] as Attempt];
  for (let at = from + 1; at < attempts.length; at++) {
    const attempt = attempts[at] as Attempt;
    const last = (misses.at(-1) as Attempt).call;
    if (!timeline.isNear(last, attempt.call)) break;
    const onTerm = mentionsTerm(attempt.folded, folded);
    if (!attempt.missed && (onTerm || attempt.folded.some((part) => mentionsTerm([folded], part))))
      return { term, misses, hit: attempt };
    if (attempt.missed && onTerm && !used.has(attempt.call) && attempt.call !== last) misses.push(attempt);
  }
  return { term, misses };
}

function classify({ term, misses, hit }: Chain, timeline: Timeline): Detection | undefined {
  const { emptySearches, hardFindMisses } = timeline.thresholds;
  const calls = misses.map(({ call }) => call);
  const isEmptySearch = timeline.recursInWindow(calls, emptySearches) && !isSweep(misses);
  const missedFirst = hit && turnsOf(calls.filter(({ turn }) => turn < hit.call.turn)).length >= hardFindMisses;
  const fix = missedFirst ? openedHit(hit, timeline) : undefined;
  if (!fix && !isEmptySearch) return undefined;
  return { key: term, subject: { name: term }, calls, level: isEmptySearch ? 2 : 1, fix };
}

/** Whether the misses ran one query in separate folders. That is exploring, and no repeated mistake. */
function isSweep(misses: readonly Attempt[]): boolean {
  const scopes = misses.flatMap(({ search }) => search.scope);
  const isSeparate = (scope: string, at: number): boolean =>
    scope !== '.' && scopes.every((other, otherAt) => at === otherAt || !isWithin(scope, other));
  return (
    scopes.length > 0 &&
    misses.every(({ search }) => search.query === misses[0]?.search.query) &&
    scopes.every(isSeparate)
  );
}

/** Finds the matching file that the agent opened soon after a hit. */
function openedHit({ call, search }: Attempt, timeline: Timeline): ObservedFix | undefined {
  const names = new Set([...(search.files ?? []), ...search.scope].map(baseName));
  for (const { id, opened } of timeline.after(call, TURNS_TO_OPEN)) {
    const text = opened?.find((file) => names.has(baseName(file)));
    if (text) return { text, call: id };
  }
  return undefined;
}
