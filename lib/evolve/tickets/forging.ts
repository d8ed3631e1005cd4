// The work on the cases that a drafter may see: they fail first, and then a draft has to pass them.

import type { Case } from '../../evals/cases/case.ts';
import { type Arm, type ArmTotals, caseJob, type Score, totalsOf } from '../../evals/evaluate.ts';
import { Halt } from '../../evals/halt.ts';
import type { Lab, Outcome } from '../../evals/lab.ts';
import { UserError } from '../../util/errors.ts';
import { shortHash } from '../../util/hash.ts';
import { type Draft, toolTestFailure } from '../drafts/draft.ts';
import { type Shortfall, shortfallOf } from '../drafts/shortfall.ts';
import type { CaseSets } from '../drafts/write-cases.ts';
import type { StepResult } from '../loop/loop.ts';
import type { LoggedAttempt } from '../loop/work-log.ts';
import { fixFrom, rivalOf } from './fix.ts';
import type { TicketWork } from './ticket-work.ts';

/** A case is run again, up to this often, until it shows what is being looked for. */
const TRIES_OF_A_CASE = 3;

/** What an attempt at a draft leaves in the log. */
export interface Forged {
  draft?: Draft;
  shortfall?: Shortfall;
  runs?: Pick<Score, 'answer' | 'calls'>[];
}

export function casesIn({ log }: TicketWork): CaseSets {
  return log.made<CaseSets>('cases') as CaseSets;
}

/** Runs each development case until it passes, or fails, as `wanted` has it. */
export async function tryCases(
  lab: Lab,
  work: TicketWork,
  arm: Arm,
  wanted: boolean,
): Promise<{ shown: Case[]; outcomes: Outcome<Score>[] }> {
  const { development } = casesIn(work);
  const outcomes: Outcome<Score>[] = [];
  let open = development;
  for (let repeat = 0; repeat < TRIES_OF_A_CASE && open.length > 0; repeat++) {
    const round = await lab.runAll(open.map((one) => caseJob(lab, work.log.id, one, arm, repeat)));
    const crash = round.find((outcome) => outcome.crash !== undefined)?.crash;
    if (crash !== undefined) throw new Halt('outage', `The agent keeps crashing: ${crash}`);
    open = open.filter((_, at) => round[at]?.value?.passed !== wanted);
    outcomes.push(...round);
  }
  return { shown: development.filter((one) => !open.includes(one)), outcomes };
}

/** All that the drafter is to know. */
export function briefFor({ project }: Lab, work: TicketWork, failures: readonly LoggedAttempt[]): object {
  return {
    artifact: work.artifact,
    evidence: work.evidence,
    cases: casesIn(work).development.map(({ prompt, checks }) => ({ prompt, checks })),
    toBeat: rivalOf(project, work).holder?.skill?.text,
    failedDrafts: failures.map(({ error, data }) => ({ error, ...(data as Forged), shortfall: undefined })),
  };
}

export async function tryDraft(lab: Lab, work: TicketWork, draft: Draft): Promise<StepResult> {
  const action = `draft ${shortHash(JSON.stringify(draft))}`;
  const failed = (error: string, more: Forged = {}): StepResult => ({
    result: 'failed',
    action,
    error,
    data: { draft, ...more },
  });
  const fix = await fixFrom(lab.project, work, draft, lab.clock()).catch((error: unknown) => {
    if (error instanceof UserError) return error.message;
    throw error;
  });
  if (typeof fix === 'string') return failed(fix);
  const needsTest = work.artifact === 'Tool' || draft.files?.some(({ path }) => path.startsWith('scripts/'));
  const untested = needsTest && fix.tree && (await toolTestFailure(lab, fix.name, fix.tree, draft.test));
  if (untested) return failed(untested);
  const { shown, outcomes } = await tryCases(lab, work, fix.arm, true);
  if (shown.length === casesIn(work).development.length) return { result: 'passed', action, data: { draft } };
  const baseline = work.log.made<ArmTotals>('fail-first') as ArmTotals;
  const shortfall = shortfallOf(totalsOf(outcomes), baseline, rivalOf(lab.project, work).name);
  const runs = outcomes
    .flatMap(({ value }) => (value && !value.passed ? { answer: value.answer, calls: value.calls } : []))
    .slice(0, 2);
  return failed(shortfall.reason, { shortfall, runs });
}
