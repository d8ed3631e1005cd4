// Runs the development cases, which the drafter may see. They must fail without a fix, and pass with the draft.

import * as z from 'zod/mini';
import type { EvalCase } from '../../evals/cases/case.ts';
import { type CaseScore, caseJob, type EvalArm, totalsOf } from '../../evals/compare-arms.ts';
import type { RunOutcome, RunPool } from '../../evals/run-pool.ts';
import { UserError } from '../../util/errors.ts';
import { shortHash } from '../../util/hash.ts';
import { armTotalsSchema, haltOnCrash, shortfallOf } from '../admission/held-out-gate.ts';
import { hasScripts, type SkillDraft, toolTestFailure } from '../drafts/draft.ts';
import { type CaseSets, caseSetsSchema } from '../drafts/write-cases.ts';
import type { StepFailed, StepPassed } from '../loop/loop.ts';
import type { LoggedAttempt } from '../loop/work-log.ts';
import { baselineFor, fixFrom } from './fix.ts';
import type { TicketWork } from './open-ticket.ts';
import { type DraftAttempt, draftAttemptSchema } from './step-results.ts';

/** A case is run up to this often, until it gives the result that is being looked for. */
const TRIES_OF_A_CASE = 3;

export function ticketCases({ log }: TicketWork): CaseSets {
  return log.requireResult('cases', caseSetsSchema);
}

/** Runs each development case until its `passed` equals `wanted`. `shown` lists the cases that got there. */
export async function tryCases(
  pool: RunPool,
  work: TicketWork,
  arm: EvalArm,
  wanted: boolean,
): Promise<{ shown: EvalCase[]; outcomes: RunOutcome<CaseScore>[] }> {
  const { development } = ticketCases(work);
  const outcomes: RunOutcome<CaseScore>[] = [];
  let open = development;
  for (let repeat = 0; repeat < TRIES_OF_A_CASE && open.length > 0; repeat++) {
    const round = await pool.runAll(open.map((one) => caseJob(pool, work.log.id, one, arm, repeat)));
    const crashes = round.flatMap(({ crash }) => crash ?? []);
    haltOnCrash('The agent keeps crashing', crashes);
    open = open.filter((_, at) => round[at]?.value?.passed !== wanted);
    outcomes.push(...round);
  }
  return { shown: development.filter((one) => !open.includes(one)), outcomes };
}

export function draftAttemptIn({ log }: TicketWork, { data }: LoggedAttempt): DraftAttempt | undefined {
  return log.parse(z.optional(draftAttemptSchema), data);
}

/** Gathers all that the drafter is told: the evidence, the development cases, the baseline and the failed drafts. */
export function drafterInputFor({ project }: RunPool, work: TicketWork, failures: readonly LoggedAttempt[]): object {
  return {
    artifact: work.artifact,
    evidence: work.evidence,
    cases: ticketCases(work).development.map(({ prompt, checks }) => ({ prompt, checks })),
    toBeat: baselineFor(project, work).holder?.skill?.text,
    failedDrafts: failures.map((failure) => ({
      error: failure.error,
      ...draftAttemptIn(work, failure),
      shortfall: undefined,
    })),
  };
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
  const { shown, outcomes } = await tryCases(pool, work, fix.arm, true);
  if (shown.length === ticketCases(work).development.length) return { result: 'passed', action, data: { draft } };
  const baseline = work.log.requireResult('fail-first', armTotalsSchema);
  const shortfall = shortfallOf(totalsOf(outcomes), baseline, baselineFor(pool.project, work).name);
  const runs = outcomes
    .flatMap(({ value }) => (value && !value.passed ? { answer: value.answer, calls: value.calls } : []))
    .slice(0, 2);
  return failed(shortfall.reason, { shortfall, runs });
}
