// The results that a ticket's steps leave in its work log.

import * as z from 'zod/mini';
import { adversaryReportSchema } from '../../evals/adversary/report.ts';
import { failedRunsSchema } from '../admission/fail-first.ts';
import { armTotalsSchema, comparisonSchema, SHORTFALLS, shortfallSchema } from '../admission/held-out-gate.ts';
import { draftSchema } from '../drafts/draft.ts';

export const ticketEndingSchema = z.object({
  outcome: z.enum(['done', 'closed', 'rejected', 'inconclusive']),
  cause: z.optional(
    z.enum([
      ...SHORTFALLS,
      'malformed',
      'attacked',
      'trigger',
      'no-checks',
      'no-cases',
      'not-reproduced',
      'undecided',
      'environment',
    ]),
  ),
  reason: z.string(),
  /** Present if the attacks ended the ticket. */
  attacks: z.optional(adversaryReportSchema),
});
export type TicketEnding = z.output<typeof ticketEndingSchema>;

export const probeSchema = z.object({ isProven: z.boolean(), prints: z.record(z.string(), z.string()) });
export type ProbeResult = z.output<typeof probeSchema>;

/** The totals without a fix, and a sample of the runs in which the pain struck. */
export const failFirstSchema = z.extend(armTotalsSchema, { runs: z.optional(failedRunsSchema) });
export type FailFirstTotals = z.output<typeof failFirstSchema>;

/** One try at a draft. A draft that failed its cases also has the reason, and a sample of the failed runs. */
export const draftAttemptSchema = z.object({
  draft: draftSchema,
  shortfall: z.optional(shortfallSchema),
  runs: z.optional(failedRunsSchema),
  /** Why those runs may say nothing against the draft. */
  doubt: z.optional(z.object({ cause: z.enum(['environment', 'undecided']), reason: z.string() })),
});
export type DraftAttempt = z.output<typeof draftAttemptSchema>;

/** `against` names the baseline that the fix was measured against. */
export const ticketGateSchema = z.extend(comparisonSchema, { against: z.optional(z.string()) });
export type TicketGateResult = z.output<typeof ticketGateSchema>;
