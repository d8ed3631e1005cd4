// Runs the development cases, which the drafter may see. They must fail without a fix, and pass with the draft.

import * as z from 'zod/mini';
import { blockedBy, type CaseScore, type EvalArm, totalsOf } from '../../evals/compare-arms.ts';
import { missingText } from '../../evals/missing-in-copy.ts';
import type { RunOutcome, RunPool } from '../../evals/run-pool.ts';
import { UserError } from '../../util/errors.ts';
import { shortHash } from '../../util/hash.ts';
import { type CaseTrial, failedRunsOf, tryCases } from '../admission/fail-first.ts';
import { shortfallOf } from '../admission/held-out-gate.ts';
import { hasScripts, type SkillDraft, toolTestFailure } from '../drafts/draft.ts';
import { readableChecks } from '../drafts/evidence.ts';
import { type CaseSets, caseSetsSchema } from '../drafts/write-cases.ts';
import type { StepFailed, StepPassed } from '../loop/loop.ts';
import type { LoggedAttempt } from '../loop/work-log.ts';
import { baselineFor, fixFrom, needsRule } from './fix.ts';
import type { TicketWork } from './open-ticket.ts';
import {
  type DraftAttempt,
  draftAttemptSchema,
  failFirstSchema,
  type ProbeResult,
  probeSchema,
} from './step-results.ts';

export function ticketCases({ log }: TicketWork): CaseSets {
  return log.requireResult('cases', caseSetsSchema);
}

export function developmentTrial(work: TicketWork, arm: EvalArm): CaseTrial {
  return { scope: work.log.id, cases: ticketCases(work).development, arm };
}

export function probeResultOf({ log }: TicketWork): ProbeResult {
  return log.resultOf('probe', probeSchema) ?? { isProven: false, prints: {} };
}

export function draftAttemptIn({ log }: TicketWork, { data }: LoggedAttempt): DraftAttempt | undefined {
  return log.parse(z.optional(draftAttemptSchema), data);
}

/** Gathers all that the drafter is told: the evidence, the development cases, the baseline and the failed drafts. */
export function drafterInputFor({ project }: RunPool, work: TicketWork, failures: readonly LoggedAttempt[]): object {
  return {
    artifact: work.artifact,
    evidence: work.evidence,
    cases: ticketCases(work).development.map(({ prompt, checks }) => ({
      prompt,
      checks: readableChecks(checks, work.pains),
    })),
    runsWithoutAFix: work.log.requireResult('fail-first', failFirstSchema).runs,
    aRuleIsMissing: needsRule(project, work) || undefined,
    toBeat: baselineFor(project, work).holder?.skill?.text,
    failedDrafts: failures.map((failure) => ({
      error: failure.error,
      ...draftAttemptIn(work, failure),
      shortfall: undefined,
      doubt: undefined,
    })),
  };
}

/** Says why a draft's failed runs are no ground for rejecting it, if they are not. */
function doubtAbout(
  pool: RunPool,
  work: TicketWork,
  outcomes: readonly RunOutcome<CaseScore>[],
): DraftAttempt['doubt'] {
  const totals = totalsOf(outcomes);
  const missing = blockedBy(totals);
  if (missing) return { cause: 'environment', reason: missingText(pool.project, pool.config.agent.setup, missing) };
  if (outcomes.every(({ value }) => value?.passed || value?.tookUnknownRoute))
    return {
      cause: 'undecided',
      reason: 'Its runs avoided the pain by other commands, and nothing shows whether those did the job.',
    };
  const wasEverDone = totals.done.hits + work.log.requireResult('fail-first', failFirstSchema).done.hits > 0;
  return wasEverDone || probeResultOf(work).isProven || work.rubric
    ? undefined
    : { cause: 'undecided', reason: 'No run got the task done, with a fix or without, so the checks may be at fault.' };
}

export async function tryDraft(
  pool: RunPool,
  work: TicketWork,
  draft: SkillDraft,
): Promise<StepPassed<DraftAttempt> | StepFailed<DraftAttempt>> {
  const action = `draft ${shortHash(JSON.stringify(draft))}`;
  const failed = (error: string, more?: Partial<DraftAttempt>): StepFailed<DraftAttempt> => ({
    result: 'failed',
    action,
    error,
    data: { draft, ...more },
  });
  const fix = await fixFrom(pool.project, work, draft, pool.clock()).catch((error: unknown) => {
    if (error instanceof UserError) return error.message;
    throw error;
  });
  if (typeof fix === 'string') return failed(fix);
  const needsTest = work.artifact === 'Tool' || hasScripts(draft);
  const untested = needsTest && fix.tree && (await toolTestFailure(pool, fix.name, fix.tree, draft.test));
  if (untested) return failed(untested);
  const { shown, outcomes } = await tryCases(pool, developmentTrial(work, fix.arm), ({ passed }) => passed);
  if (shown.length === ticketCases(work).development.length) return { result: 'passed', action, data: { draft } };
  const baseline = work.log.requireResult('fail-first', failFirstSchema);
  const shortfall = shortfallOf(totalsOf(outcomes), baseline, baselineFor(pool.project, work).name);
  const doubt = doubtAbout(pool, work, outcomes);
  return failed(doubt?.reason ?? shortfall.reason, { shortfall, runs: failedRunsOf(outcomes), doubt });
}
