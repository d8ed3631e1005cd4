// Whether a rule was learnt in this repository, or came with it. Only the private ledger can tell, since anyone can
// commit a rule that carries a local pain's id.
import { painId } from '../../pain/episode.ts';
import { LESSON_SESSIONS, type Pain, type PainTally } from '../../pain/ledger/tally.ts';
import { lessonFor } from '../lessons/lesson.ts';
import { type Rule, ruleDigest, ruleSentence } from './rule.ts';

export function isLearntHere(rule: Rule, { tables }: PainTally): boolean {
  const pain = tables.pains.get(rule.id);
  // Correcting a rule resolves the rule's `dead-route` pain, and not the pain that the rule was written for.
  const deadRoute = tables.pains.get(painId('dead-route', rule.id));
  return wasHealedWith(rule, pain) || wasHealedWith(rule, deadRoute) || repeatsLesson(rule, pain);
}

function wasHealedWith(rule: Rule, pain: Pain | undefined): boolean {
  if (pain?.healedWith) return pain.healedWith.includes(ruleDigest(ruleSentence(rule)));
  // Version 0.1 stored no digest, so dates are compared. A healing's rule has the day on which the pain was resolved,
  // and a ticket's rule (L3) the earlier day on which it was drafted.
  const { date, level } = rule;
  if (!date || !pain?.statusAt || pain.sessionsWhenResolved === undefined) return false;
  const healedOn = pain.statusAt.slice(0, 10);
  return date === healedOn || (level === 'L3' && date < healedOn && date >= pain.firstAt.slice(0, 10));
}

/** Whether the rule says word for word what the pain's lesson does, as an adopted lesson would. */
function repeatsLesson(rule: Rule, pain: Pain | undefined): boolean {
  const taught = pain && pain.sessions >= LESSON_SESSIONS ? lessonFor(pain)?.asRule : undefined;
  return taught !== undefined && ruleSentence(taught) === ruleSentence(rule);
}
