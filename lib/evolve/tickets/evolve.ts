// Runs a ticket's job as far as it can go, and reports where it stopped.

import * as z from 'zod/mini';
import type { AdversaryReport } from '../../evals/adversary/adversary.ts';
import { adversaryReportSchema } from '../../evals/adversary/report.ts';
import { type DraftReview, reviewSchema } from '../drafts/review-draft.ts';
import { libraryOf, runLoop } from '../loop/loop.ts';
import type { Escalation, WorkStop } from '../loop/work-log.ts';
import { plainRuleOffer, setTicketStatus } from './install-or-reject.ts';
import { type TicketEnding, type TicketGateResult, ticketEndingSchema, ticketGateSchema } from './step-results.ts';
import type { TicketJob } from './ticket-job.ts';

/** The output of `atlas evolve --json`. Fields may be added, never removed or changed. */
export interface EvolveReport {
  ticket: number;
  outcome: TicketEnding['outcome'] | 'needs-draft' | 'needs-approval' | 'interrupted';
  cause: TicketEnding['cause'] | WorkStop['reason'] | null;
  reason: string;
  /** With `needs-draft`: all that the drafter is told. */
  brief: object | null;
  /** With `needs-approval`: the request that the user has to approve. */
  approval: { id: string; summary: string } | null;
  /** For `inconclusive`: the command that writes a plain rule instead. */
  offer: string | null;
  escalation: Escalation | null;
  review: DraftReview | null;
  attacks: AdversaryReport | null;
  gate: TicketGateResult | null;
}

const WAITING: Partial<Record<WorkStop['reason'], EvolveReport['outcome']>> = {
  waiting: 'needs-draft',
  unsafe: 'needs-approval',
  interrupted: 'interrupted',
};

export async function evolve(job: TicketJob): Promise<EvolveReport> {
  const [{ pool, work, log }, { session }] = [job, job.options];
  if (!log.starts.some((start) => start.session === session)) log.start(job.title, session);
  await setTicketStatus(libraryOf(pool), work, 'IN_PROGRESS');
  const { payload = {}, ...stop } = await runLoop(pool, job);
  const ending = log.ending(ticketEndingSchema);
  const outcome = ending?.outcome ?? WAITING[stop.reason] ?? 'inconclusive';
  const stopCause = stop.code === 'attack-crashed' ? 'undecided' : stop.reason;
  return {
    ticket: work.ticket.number,
    outcome,
    cause: ending ? (ending.cause ?? null) : stopCause,
    reason: ending?.reason ?? stop.detail,
    brief: payload.brief ?? null,
    approval: payload.approval ?? null,
    offer: (outcome === 'inconclusive' && plainRuleOffer(work)) || null,
    escalation: stop.escalation ?? null,
    review: log.resultOf('review', z.nullable(reviewSchema)) ?? null,
    attacks: ending?.attacks ?? payload.attacks ?? log.resultOf('attacks', z.nullable(adversaryReportSchema)) ?? null,
    gate: log.resultOf('gate', ticketGateSchema) ?? null,
  };
}
