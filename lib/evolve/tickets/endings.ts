// What each finding means for a ticket.
import type { AdversaryReport } from '../../evals/adversary/adversary.ts';
import { type Comparison, scoreText } from '../../evals/evaluate.ts';
import { type Shortfall, shortfallOf } from '../drafts/shortfall.ts';

export interface Ending {
  outcome: 'done' | 'closed' | 'rejected' | 'inconclusive';
  cause?:
    | Shortfall['cause']
    | 'malformed'
    | 'attacked'
    | 'trigger'
    | 'no-checks'
    | 'no-cases'
    | 'not-reproduced'
    | 'undecided';
  reason: string;
  /** Where they ended it. */
  attacks?: AdversaryReport;
}

export interface Gate extends Comparison {
  /** The rival's name. */
  against?: string;
}

/** Undefined for a fix that may go on. */
export function endingAtAttacks(attacks: AdversaryReport): Ending | undefined {
  if (attacks.verdict === 'pass') return undefined;
  const reason = `It ${attacks.reason}.`;
  return attacks.verdict === 'fail'
    ? { outcome: 'rejected', cause: 'attacked', reason, attacks }
    : { outcome: 'inconclusive', cause: 'undecided', reason, attacks };
}

/** Undefined for a fix that may be installed. */
export function endingAtGate(comparison: Gate, rival: string): Ending | undefined {
  const { verdict, missing, candidate, baseline, triggers, against = rival } = comparison;
  const score = scoreText(comparison);
  // The approval may come days after the gate, and a pull may bring another holder.
  if (against !== rival) {
    const reason = `It was measured against ${against}, and has to beat ${rival} now. Name the ticket to try it again.`;
    return { outcome: 'inconclusive', cause: 'undecided', reason };
  }
  if (verdict === 'inconclusive')
    return { outcome: 'inconclusive', cause: 'undecided', reason: `It ${score}: ${missing}.` };
  if (verdict !== 'better') return { outcome: 'rejected', ...shortfallOf(candidate, baseline, rival) };
  if (!triggers.some(({ passed, expected }) => passed === false && !expected)) return undefined;
  const reason = `It ${score}, but it also loads for requests that it has nothing to do with.`;
  return { outcome: 'rejected', cause: 'trigger', reason };
}
