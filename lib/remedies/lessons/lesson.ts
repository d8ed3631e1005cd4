// Makes a pain's lesson, and finds what later calls prove about it.

import { isDeepStrictEqual } from 'node:util';
import { DEFAULT_HOST } from '../../hosts/host-names.ts';
import type { AgentEvent } from '../../observe/event.ts';
import { isMinor, painId } from '../../pain/episode.ts';
import { holdsUnder, hostPartOf, hostsOf } from '../../pain/host-scope.ts';
import type { LessonContent, RelatedPains } from '../../pain/kinds/definition.ts';
import { PAIN_KINDS } from '../../pain/kinds/table.ts';
import type { Pain, PainTally } from '../../pain/ledger/tally.ts';
import { provenRepair } from '../../pain/repairs/repair-lesson.ts';

export interface Lesson extends LessonContent {
  /** The id of the lesson's pain. */
  id: string;
  /** Whether this is a rule that was not learnt here: it came with the repository, or was written by hand. */
  isFromRepository?: boolean;
  /** Whether the lesson depends on nothing in the project. Such a lesson is never committed. */
  isForMachine?: boolean;
  /** The hosts that the lesson holds under, if it is about a host's own tools or sandbox. */
  onlyUnder?: string[];
}

/**
 * Undefined if the pain's kind has no lesson, the evidence proves none, or one of its words is unsafe to show.
 * `tally` holds the other pains, which can show that some advice has failed.
 */
export function lessonFor(pain: Pain, tally?: PainTally): Lesson | undefined {
  const { id, kind, subject } = pain;
  const { lesson, holdsForMachine } = PAIN_KINDS[kind];
  if (!lesson || subject.isUnproven || isMinor(pain)) return undefined;
  const related: RelatedPains = (key) => {
    const other = tally?.tables.pains.get(painId(kind, key));
    return other && other.id !== id && other.count > 0 ? other : undefined;
  };
  const facts = { ...pain, fixes: pain.fixes.filter(({ failedAt = '', lastAt }) => failedAt <= lastAt) };
  const content = lesson.write(facts, related);
  if (!content) return undefined;
  const onlyUnder = hostPartOf(pain) && hostsOf(pain);
  // Rules are read under the default host, whatever taught them.
  const asRule = holdsUnder(pain, DEFAULT_HOST) ? content.asRule : undefined;
  return { id, ...content, asRule, onlyUnder, isForMachine: holdsForMachine?.(subject, provenRepair(facts)) };
}

/** The rule that would give a pain's lesson to teammates. Undefined where the lesson would not hold for them. */
export function sharedRuleFor(pain: Pain, tally?: PainTally): Lesson['asRule'] {
  const lesson = lessonFor(pain, tally);
  return lesson?.isForMachine ? undefined : lesson?.asRule;
}

/** Equal for lessons that share a sentence. */
export function sentenceKey({ id, frame, item }: Lesson): string {
  return frame ? frame.join('…') : item || id;
}

/** Whether two lessons give the same advice for the same command, as when one failure is seen in two forms. */
export function haveSameAdvice(a: Lesson, b: Lesson): boolean {
  return !!a.hasRemedy && !!a.asRule && sentenceKey(a) !== sentenceKey(b) && isDeepStrictEqual(a.asRule, b.asRule);
}

/** Words lessons that share a frame as one sentence. */
export function lessonSentence(lessons: readonly Lesson[]): string {
  const [opening, closing] = lessons[0]?.frame ?? ['', '.'];
  return opening + [...new Set(lessons.map(({ item }) => item))].join(', ') + closing;
}

export interface LessonOutcomes {
  /** The lessons that a call showed to be false, each with the time of the last such call. */
  contradicted: Record<string, string>;
  /** The lessons whose repair was used with success, in a session that did not meet their pain. */
  confirmed: string[];
}

/** Finds what a session's events prove about the lessons of these tallies. */
export function outcomesIn(events: readonly AgentEvent[], tallies: readonly PainTally[]): LessonOutcomes {
  const outcomes: LessonOutcomes = { contradicted: {}, confirmed: [] };
  for (const tally of tallies) {
    for (const id of tally.recurringPains()) {
      const pain = tally.tables.pains.get(id);
      const lesson = pain && lessonFor(pain, tally);
      if (!lesson) continue;
      const later = events.filter(({ at, host }) => at > pain.lastAt && holdsUnder(pain, host));
      // What passes outside the sandbox says nothing of what fails in it.
      const isOutside = (event: AgentEvent): boolean =>
        event.type === 'call' && event.leavesSandbox === true && pain.subject.hostCause === 'sandbox';
      const disproof = later.findLast((event) => !isOutside(event) && contradicts(event, lesson));
      const confirms = (event: AgentEvent): boolean => event.type === 'call' && lesson.isConfirmedBy?.(event) === true;
      if (disproof) outcomes.contradicted[id] = disproof.at;
      else if (later.length === events.length && !outcomes.confirmed.includes(id) && later.some(confirms))
        outcomes.confirmed.push(id);
    }
  }
  return outcomes;
}

function contradicts(event: AgentEvent, { isContradictedBy, isContradictedBySkill }: Lesson): boolean {
  if (event.type === 'skill') return event.name === isContradictedBySkill;
  return event.type === 'call' && isContradictedBy?.(event) === true;
}
