import type { CallEvent } from '../../observe/event.ts';
import type { RuleText } from '../rules/rule.ts';

/** Something that has to be true of the checkout for a lesson to be shown. */
export type Check =
  | { is: 'there' | 'missing'; path: string }
  | { is: 'holding' | 'lacking'; path: string; text: string }
  | { is: 'not-installed'; program: string };

export interface Lesson {
  /** Its pain's. */
  id: string;
  /** What it says. Lessons with the same frame share one sentence, which lists their items. */
  item: string;
  frame?: readonly [opening: string, closing: string];
  checks: Check[];
  /** It says more than the failure itself does. */
  hasRemedy?: boolean;
  /** It is a rule that was not learnt here: it came with the repository, or was written by hand. */
  isFromRepository?: boolean;
  /** As a rule, where it holds for teammates too. */
  asRule?: RuleText;
  /** A call that shows it to be false. */
  isContradictedBy?(call: CallEvent): boolean;
}

/** Of lessons that share a frame. */
export function sentenceOf(lessons: readonly Lesson[]): string {
  const [opening, closing] = lessons[0]?.frame ?? ['', '.'];
  return opening + lessons.map(({ item }) => item).join(', ') + closing;
}
