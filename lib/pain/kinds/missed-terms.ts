// Searches that keep missing on one term: a `hard-find` if the agent gets there in the end, else an `empty-search`.

import type { Search } from '../../observe/event.ts';
import { foldTerm, mentions, termHash, termsOf } from '../../observe/terms.ts';
import { baseName, isWithin } from '../../util/portable-path.ts';
import type { Fix } from '../episode.ts';
import { type Detection, type Moment, type Timeline, turnsOf } from '../window.ts';

const TURNS_TO_OPEN = 3;

interface Attempt {
  moment: Moment;
  search: Search;
  terms: string[];
  folded: string[];
  missed: boolean;
}

interface Chain {
  term: string;
  misses: Attempt[];
  hit?: Attempt;
}

export function missedTerms(timeline: Timeline): Detection[] {
  const isMiss = ({ outcome, polling }: Search): boolean => (outcome === 'empty' || outcome === 'noise') && !polling;
  const firstMiss = timeline.free().findIndex(({ call }) => call.searches?.some(isMiss));
  if (firstMiss === -1) return [];
  const attempts = timeline
    .free()
    .slice(firstMiss)
    .flatMap((moment) =>
      (moment.call.searches ?? []).flatMap((search): Attempt[] => {
        if (!isMiss(search) && search.outcome !== 'hit') return [];
        const terms = termsOf(search.query);
        const missed = isMiss(search);
        return missed && confirmsRemoval(terms, moment, timeline)
          ? []
          : [{ moment, search, terms, folded: terms.map(foldTerm), missed }];
      }),
    );

  const detections: Detection[] = [];
  const used = new Set<Moment>();
  attempts.forEach((attempt, at) => {
    if (!attempt.missed || used.has(attempt.moment)) return;
    const chains = candidateTerms(attempts, at, timeline).map((term) => chainFrom(attempts, at, term, used, timeline));
    const detection = chains
      .sort((a, b) => b.misses.length - a.misses.length || b.term.length - a.term.length)
      .reduce<Detection | undefined>((found, chain) => found ?? classify(chain, timeline), undefined);
    if (!detection) return;
    detections.push(detection);
    for (const moment of detection.moments) used.add(moment);
  });
  return detections;
}

/** After a rename, finding nothing is the answer that was hoped for. */
function confirmsRemoval(terms: readonly string[], moment: Moment, timeline: Timeline): boolean {
  const removed = timeline.before(moment, 2 * timeline.thresholds.window).flatMap(({ call }) => call.removed ?? []);
  return removed.length > 0 && terms.some((term) => removed.includes(termHash(term)));
}

/** The miss's own terms, and the shorter ones that the next searches fall back to. */
function candidateTerms(attempts: readonly Attempt[], at: number, timeline: Timeline): string[] {
  const first = attempts[at] as Attempt;
  const next = attempts.slice(at + 1, at + timeline.thresholds.window).filter(({ missed }) => missed);
  const shorter = next.flatMap(({ terms }) => terms).filter((term) => mentions(first.folded, foldTerm(term)));
  return [...new Set([...first.terms, ...shorter])];
}

function chainFrom(
  attempts: readonly Attempt[],
  from: number,
  term: string,
  used: ReadonlySet<Moment>,
  timeline: Timeline,
): Chain {
  const folded = foldTerm(term);
  const misses = [attempts[from] as Attempt];
  for (let at = from + 1; at < attempts.length; at++) {
    const attempt = attempts[at] as Attempt;
    const last = (misses.at(-1) as Attempt).moment;
    if (!timeline.isNear(last, attempt.moment)) break;
    const onTerm = mentions(attempt.folded, folded);
    if (!attempt.missed && (onTerm || attempt.folded.some((part) => mentions([folded], part))))
      return { term, misses, hit: attempt };
    if (attempt.missed && onTerm && !used.has(attempt.moment) && attempt.moment !== last) misses.push(attempt);
  }
  return { term, misses };
}

function classify({ term, misses, hit }: Chain, timeline: Timeline): Detection | undefined {
  const { emptySearches, hardFindMisses } = timeline.thresholds;
  const moments = misses.map(({ moment }) => moment);
  const isEmptySearch = timeline.reaches(moments, emptySearches) && !isSweep(misses);
  const found = { key: term, subject: { name: term }, moments, level: isEmptySearch ? 2 : 1 } as const;
  const missedFirst = hit && turnsOf(moments.filter(({ turn }) => turn < hit.moment.turn)).length >= hardFindMisses;
  const fix = missedFirst ? openedHit(hit, timeline) : undefined;
  if (fix) return { kind: 'hard-find', ...found, fix };
  return isEmptySearch ? { kind: 'empty-search', ...found } : undefined;
}

/** One query, put to several separate folders, asks a new question each time. */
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

function openedHit({ moment, search }: Attempt, timeline: Timeline): Fix | undefined {
  const names = new Set([...(search.files ?? []), ...search.scope].map(baseName));
  for (const { call } of timeline.after(moment, TURNS_TO_OPEN)) {
    const text = call.opened?.find((file) => names.has(baseName(file)));
    if (text) return { text, call: call.id };
  }
  return undefined;
}
