// The results that a candidate's steps leave in its work log, and the check that a stored log holds them whole.

import * as z from 'zod/mini';
import { adversaryReportSchema } from '../../evals/adversary/report.ts';
import { isCanaryName } from '../../remedies/canaries/store.ts';
import { countSchema } from '../admission/held-out-gate.ts';
import { draftSchema } from '../drafts/draft.ts';
import { caseSetsSchema } from '../drafts/write-cases.ts';
import type { JobDone, JobStopped, StepPassed } from '../loop/loop.ts';
import type { WorkLog } from '../loop/work-log.ts';
import { gapSchema } from './gap.ts';

export const candidateOriginSchema = z.object({ gap: gapSchema, tier: z.string() });

const GATE_RESULTS = {
  adversary: adversaryReportSchema,
  canary: z.object({
    state: z.enum(['running', 'passed', 'failed', 'inconclusive']),
    errors: z.number(),
    invocations: z.number(),
    offered: z.number(),
    recurrence: z.object({ shown: countSchema, withheld: countSchema }),
  }),
  regression: z.object({
    verdict: z.enum(['pass', 'fail', 'inconclusive']),
    reason: z.string(),
    score: z.string(),
    uncovered: z.array(z.string()),
    collisions: z.array(z.string()),
  }),
};

/** The fields that are read back from each step's result, in the order of the steps. */
export const STEP_RESULTS = {
  draft: z.extend(caseSetsSchema, {
    draft: draftSchema.check(z.refine(({ name }) => isCanaryName(name))),
    /** `model` where the evidence gave no checks, so that a model wrote those too. */
    checksFrom: z.enum(['evidence', 'model']),
  }),
  branch: z.unknown(),
  ...GATE_RESULTS,
  /** `isAlone` marks a pull request that asked for nobody's sign-off. */
  pull: z.object({ head: z.string(), isAlone: z.optional(z.boolean()) }),
  /** `by` signed the skill off. It is null where the loop merged by itself, or somebody merged without the phrase. */
  merge: z.object({ commit: z.string(), by: z.nullable(z.string()) }),
};

const GATE_FAILURES = ['draft-malformed', 'adversary-failed', 'canary-failed', 'regression-failed'] as const;

export const candidateEndingSchema = z.object({
  outcome: z.enum([...GATE_FAILURES, 'inconclusive', 'stale', 'closed', 'abandoned', 'rolled-back', 'survived']),
  reason: z.string(),
  /** The result of the gate at which the candidate ended, in that gate's shape. */
  result: z.optional(z.unknown()),
  isByHand: z.optional(z.boolean()),
});

export type CandidateOrigin = z.output<typeof candidateOriginSchema>;
export type CandidateEnding = z.output<typeof candidateEndingSchema>;
export type LoggedResults = { [Step in keyof typeof STEP_RESULTS]: z.output<(typeof STEP_RESULTS)[Step]> } & {
  verdict: CandidateEnding;
};
export type DraftedCandidate = LoggedResults['draft'];
/** What a step gives: its own result, the candidate's ending, or a stop. */
export type CandidateStep<Step extends keyof LoggedResults> = Promise<
  StepPassed<LoggedResults[Step]> | JobDone<CandidateEnding> | JobStopped<unknown>
>;

/** Whether every result in the log is valid. A log may be months old, damaged, or written by a later version. */
export function isValidCandidateLog(log: WorkLog): boolean {
  const steps = Object.entries(STEP_RESULTS);
  const next = steps.find(([step]) => !log.passed(step))?.[0];
  const passed = steps.filter(([step]) => log.passed(step));
  const result = Object.entries(GATE_RESULTS).find(([step]) => step === next)?.[1] ?? z.unknown();
  const ending = z.extend(candidateEndingSchema, { result: z.optional(result) });
  const endings = log.attempts.filter((attempt) => attempt.class === 'done' || attempt.step === 'verdict');
  return (
    candidateOriginSchema.safeParse(log.starts[0]?.data).success &&
    // No step may be missing, or it would be taken again and the gates after it skipped.
    passed.every(([step, schema], at) => step === steps[at]?.[0] && schema.safeParse(log.passed(step)?.data).success) &&
    endings.every(({ data }) => ending.safeParse(data).success) &&
    log.entries.every(({ at }) => !Number.isNaN(Date.parse(at))) &&
    !log.hasLaterVersion()
  );
}
