// Works out a ticket's cheapest cure as things stand now, from its lesson, its trial and the instruction files.
import { PAIN_KINDS } from '../../pain/kinds/table.ts';
import type { Pain, PainTally } from '../../pain/ledger/tally.ts';
import { chooseCure } from '../fixes/choose-cure.ts';
import { lessonStatusOf } from '../lessons/lesson-status.ts';
import type { ProjectEvidence } from '../lessons/read-evidence.ts';
import { cheapestCure } from './cheapest-cure.ts';
import type { Ticket, TicketCure } from './overnight-plan.ts';

/** A pain has outlived its lesson if it strikes at least this share of the sessions that are given it. */
const OUTLIVING_SHARE = 1 / 4;

/** A ticket's pains, its own first. */
export function painsOfTicket({ topic, pain }: Ticket, tally: PainTally): Pain[] {
  return topic ? tally.painsOf(topic).sort((a, b) => Number(b.id === pain) - Number(a.id === pain)) : [];
}

/** A ticket whose pain this clone has not seen, as one that a person wrote, can only be forged. */
export function currentCure(ticket: Ticket, evidence: ProjectEvidence): TicketCure {
  const pains = painsOfTicket(ticket, evidence.tally);
  const pain = pains.find(({ status }) => status === 'open') ?? pains[0];
  if (!pain) return evidence.rules.some(({ id }) => id === ticket.pain) ? 'rule' : 'forge';
  const taught = lessonStatusOf(pain.id, evidence);
  const hasRule = taught?.rule !== undefined && !taught.retirement;
  if (pain.status !== 'open') return hasRule ? 'rule' : 'none';
  const way = evidence.instructions ? chooseCure(pain, evidence, evidence.instructions, false).way : 'none';
  const retired = taught?.retirement?.cause;
  const cameBack = pain.sessionsWhenResolved !== undefined && pain.lastAt > (pain.statusAt ?? '');
  const { hits = 0, n = 0 } = evidence.trials.lessons[pain.id]?.shown ?? {};
  // The episode that earns a ticket is often in a session that had the lesson, so one such session proves little.
  const hasOutlived = cameBack || (hits > 1 && hits >= OUTLIVING_SHARE * n);
  if (way === 'none' && (retired === 'quiet' || retired === 'contradicted') && !taught?.rule) return 'none';
  return cheapestCure(pain, {
    artifact: ticket.artifact ?? PAIN_KINDS[pain.kind].artifact(pain.subject),
    fix: way === 'none' ? undefined : way === 'corrected' ? 'line' : 'fact',
    hasRule,
    hasLesson: taught !== undefined && (!retired || retired === 'fixed'),
    hasOutlived,
  });
}

export function cureIfOpen(ticket: Ticket, evidence: ProjectEvidence): TicketCure | null {
  return ticket.status === 'PENDING' || ticket.status === 'IN_PROGRESS' ? currentCure(ticket, evidence) : null;
}
