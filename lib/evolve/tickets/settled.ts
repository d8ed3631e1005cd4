// Says whether a ticket needs no fix any more. Silence is reported as silence, and only a trial names its cause.
import type { Pain } from '../../pain/ledger/tally.ts';
import { type LessonEvidence, lessonStatusOf } from '../../remedies/lessons/lesson-status.ts';
import { sessionsSince } from '../../remedies/trials/summary.ts';
import { trialVerdictOf } from '../../remedies/trials/verdict.ts';

/** This many working sessions that were given the lesson, and did not meet the pain, close its ticket. */
const QUIET_SESSIONS = 10;

/** `pains` are the ticket's, its own first. */
export function whySettled(pains: readonly Pain[], evidence: LessonEvidence): string | undefined {
  const open = pains.filter(({ status }) => status === 'open');
  const [lead] = open;
  if (!lead) return pains.length > 0 ? 'Its pain has been healed or dismissed.' : undefined;
  const [taught, record] = [lessonStatusOf(lead.id, evidence), evidence.trials.lessons[lead.id]];
  if (!taught || taught.retirement || !record) return undefined;
  const given = record.quiet.shown;
  if (Math.min(given, ...open.map(({ lastAt }) => sessionsSince(evidence.trials, lastAt))) < QUIET_SESSIONS)
    return undefined;
  const seen = `It has not struck in the last ${given} working sessions that were given its lesson`;
  return trialVerdictOf(record) === 'helps'
    ? `${seen}, and the lesson's trial shows that it helps.`
    : `${seen}. No trial has shown that the lesson is why.`;
}
