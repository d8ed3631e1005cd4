// Takes a ticket as far as it can go, and says where that is.

import type { AdversaryReport } from '../../evals/adversary/adversary.ts';
import type { Comparison } from '../../evals/evaluate.ts';
import type { Lab } from '../../evals/lab.ts';
import { findRequest } from '../../project/approvals.ts';
import type { Review } from '../drafts/review.ts';
import { runLoop } from '../loop/loop.ts';
import type { Escalation, Stop } from '../loop/work-log.ts';
import { moveTicket, plainRuleOffer } from './conclude.ts';
import type { Ending } from './endings.ts';
import type { TicketJob } from './ticket-job.ts';
import type { TicketWork } from './ticket-work.ts';

/** As `--json` shows it. Fields may be added, never removed or changed. */
export interface EvolveReport {
  ticket: number;
  outcome: Ending['outcome'] | 'needs-draft' | 'needs-approval' | 'interrupted';
  cause: Ending['cause'] | Stop['reason'] | null;
  reason: string;
  /** For `needs-draft`. */
  brief: object | null;
  /** For `needs-approval`. */
  approval: { id: string; summary: string } | null;
  /** For `inconclusive`: the command that writes a plain rule instead. */
  offer: string | null;
  escalation: Escalation | null;
  review: Review | null;
  attacks: AdversaryReport | null;
  gate: Comparison | null;
}

const WAITING: Partial<Record<Stop['reason'], EvolveReport['outcome']>> = {
  waiting: 'needs-draft',
  unsafe: 'needs-approval',
  interrupted: 'interrupted',
};

export async function evolve(
  lab: Lab,
  work: TicketWork,
  job: TicketJob,
  session: string | undefined,
): Promise<EvolveReport> {
  const { project, config, clock } = lab;
  const { log } = work;
  if (!log.starts.some((start) => start.session === session)) log.start(job.title, session);
  await moveTicket({ project, config, now: clock() }, work, 'IN_PROGRESS');
  const stop = await runLoop(lab, job);
  const ending = log.ending<Ending>();
  const outcome = ending?.outcome ?? WAITING[stop.reason] ?? 'inconclusive';
  const request = job.approvalId ? findRequest(project, job.approvalId) : undefined;
  return {
    ticket: work.ticket.number,
    outcome,
    cause: ending ? (ending.cause ?? null) : stop.reason,
    reason: ending?.reason ?? stop.detail,
    brief: job.brief ?? null,
    approval: request && job.approvalId ? { id: job.approvalId, summary: request.summary } : null,
    offer: (outcome === 'inconclusive' && plainRuleOffer(work)) || null,
    escalation: stop.escalation ?? null,
    review: log.made<Review>('review') ?? null,
    attacks: ending?.attacks ?? log.made<AdversaryReport>('attacks') ?? null,
    gate: log.made<Comparison>('gate') ?? null,
  };
}
