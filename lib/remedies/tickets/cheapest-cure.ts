// Names a ticket's cheapest cure. Forging costs dollars, so it is kept for what a line cannot do.
import { isSaying } from '../../pain/episode.ts';
import type { Pain } from '../../pain/ledger/tally.ts';
import { provenRepair } from '../../pain/repairs/repair-lesson.ts';
import { CURE_WORDS, type TicketArtifact, type TicketCure } from './overnight-plan.ts';

/** What is known of a ticket's own pain, beyond the ledger. */
export interface CureFacts {
  artifact: TicketArtifact;
  /** What `atlas fix` can do: correct a wrong line, write a fact down, or nothing. */
  fix?: 'line' | 'fact';
  hasRule?: boolean;
  hasLesson?: boolean;
  /** The pain came back after its fix, or keeps striking sessions that were given its lesson. */
  hasOutlived?: boolean;
}

export function cheapestCure(pain: Pain, { artifact, fix, hasRule, hasLesson, hasOutlived }: CureFacts): TicketCure {
  if (fix === 'line') return 'fix';
  if (hasRule) return 'rule';
  const isProcedure = (provenRepair(pain)?.steps?.length ?? 0) > 1;
  if (artifact === 'Tool' || isProcedure || hasOutlived) return 'forge';
  if (isSaying(pain)) return 'remember';
  if (fix) return 'fix';
  return hasLesson ? 'lesson' : 'forge';
}

/** Says why a ticket is not offered for forging. */
export function cureSentence(number: number, cure: TicketCure): string {
  return `Ticket #${number}'s cheapest cure is ${CURE_WORDS[cure]}.`;
}
