// Whether a rule was learnt in this repository, or came with it. Only the private ledger can tell, since anyone can
// commit a rule that carries a local pain's id.
import { painId } from '../../pain/episode.ts';
import { LESSON_SESSIONS, type Pain, type Tally } from '../../pain/ledger/tally.ts';
import { lessonFor } from '../lessons/templates.ts';
import { type Rule, ruleDigest, ruleSentence } from './rule.ts';

export function isLearntHere(rule: Rule, { tables }: Tally): boolean {
  const pain = tables.pains.get(rule.id);
  // Putting a rule right resolves its dead route, and not the pain that it was written for.
  const deadRoute = tables.pains.get(painId('dead-route', rule.id));
  return wasHealedWith(rule, pain) || wasHealedWith(rule, deadRoute) || repeatsLesson(rule, pain);
}

function wasHealedWith(rule: Rule, pain: Pain | undefined): boolean {
  if (pain?.healedWith) return pain.healedWith.includes(ruleDigest(ruleSentence(rule)));
  // Version 0.1 stored no digest. A healing dates its rule as it resolves the pain, and a ticket's rule when drafted.
  const { date, level } = rule;
  if (!date || !pain?.statusAt || pain.sessionsWhenResolved === undefined) return false;
  const healedOn = pain.statusAt.slice(0, 10);
  return date === healedOn || (level === 'L3' && date < healedOn && date >= pain.firstAt.slice(0, 10));
}

/** An adopted lesson says, word for word, what the ledger has taught. */
function repeatsLesson(rule: Rule, pain: Pain | undefined): boolean {
  const taught = pain && pain.sessions >= LESSON_SESSIONS ? lessonFor(pain)?.asRule : undefined;
  return taught !== undefined && ruleSentence(taught) === ruleSentence(rule);
}
