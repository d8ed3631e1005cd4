import type { AgentEvent } from '../../observe/event.ts';
import type { LessonContent } from '../../pain/kinds/definition.ts';
import { PAIN_KINDS } from '../../pain/kinds/table.ts';
import type { Pain, PainTally } from '../../pain/ledger/tally.ts';

export interface Lesson extends LessonContent {
  /** The id of the lesson's pain. */
  id: string;
  /** Whether this is a rule that was not learnt here: it came with the repository, or was written by hand. */
  isFromRepository?: boolean;
}

/** Undefined if the pain's kind has no lesson, or one of its tokens is unsafe to show. */
export function lessonFor(pain: Pain): Lesson | undefined {
  const content = PAIN_KINDS[pain.kind].lesson?.write(pain);
  return content && { id: pain.id, ...content };
}

/** Words lessons that share a frame as one sentence. */
export function lessonSentence(lessons: readonly Lesson[]): string {
  const [opening, closing] = lessons[0]?.frame ?? ['', '.'];
  return opening + lessons.map(({ item }) => item).join(', ') + closing;
}

/** Finds the lessons that a session's calls showed to be false. Maps each id to the time of the last such call. */
export function contradictionsIn(events: readonly AgentEvent[], tally: PainTally): Record<string, string> {
  const calls = events.filter((event) => event.type === 'call');
  const found: Record<string, string> = {};
  for (const id of tally.recurringPains()) {
    const pain = tally.tables.pains.get(id);
    const isContradictedBy = pain && lessonFor(pain)?.isContradictedBy;
    const call = isContradictedBy && calls.findLast((later) => later.at > pain.lastAt && isContradictedBy(later));
    if (call) found[id] = call.at;
  }
  return found;
}
