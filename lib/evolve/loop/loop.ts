// The job loop: it takes a job's next step, logs the result, and repeats. Tickets, discovery and training run on it.

import { HaltError } from '../../evals/halt.ts';
import type { RunPool } from '../../evals/run-pool.ts';
import type { LibraryContext } from '../../library/change-library.ts';
import { approachesLeft, failuresOf, MAX_APPROACHES, openAttempts } from './progress-rules.ts';
import { announceStop, stopAtLimit, stopForError } from './stops.ts';
import {
  type AtomicWrite,
  type Escalation,
  type LoggedAttempt,
  loggedStop,
  loggedText,
  type WorkLog,
  type WorkStop,
} from './work-log.ts';

const DEFAULT_MAX_STEPS = 100;
/** The approach under which the outcome of `exhausted` is logged. */
const SETTLE = 'settle';

/** `action` tells two attempts apart, and is the approach by default. `data` is logged for later steps to read. */
export type StepPassed<Data> = { result: 'passed'; action?: string; data: Data };
export type StepFailed<Data = never> = { result: 'failed'; action?: string; data?: Data; error: string };
export type JobDone<Ending> = { result: 'done'; action?: string; data: Ending; land?: AtomicWrite };
/** The job can go no further for now. `payload` is handed to the caller of `runLoop`, and is not logged. */
export type JobStopped<Payload = never> = { result: 'stop'; stop: WorkStop; payload?: Payload };

export type StepResult<Payload = never> =
  StepPassed<unknown> | StepFailed<unknown> | JobDone<unknown> | JobStopped<Payload>;

export interface JobStep<Payload = never> {
  step: string;
  /** The ways to try the step, in order and each once. Without any, the step is tried once. */
  approaches?: readonly string[];
  act(approach: string, failures: readonly LoggedAttempt[]): StepResult<Payload> | Promise<StepResult<Payload>>;
  /** Called when no approach is left, to settle for less or to say what a person has to decide. */
  exhausted?(failures: readonly LoggedAttempt[]): StepResult<Payload> | Promise<StepResult<Payload>>;
}

export interface LoopJob<Payload = never> {
  log: WorkLog;
  /** Names the job in notices, as in "Ticket #3". It must hold no captured text. */
  title: string;
  maxSteps?: number;
  /** Gives the first step that has not passed. The last step's result is `done`. */
  next(): JobStep<Payload>;
  /** Tidies up after any stop. */
  onStop?(stop: WorkStop): void | Promise<void>;
}

type LoopContext = Pick<RunPool, 'project' | 'config' | 'clock' | 'isUnattended' | 'measureContext'>;

export function libraryOf({ project, config, clock }: LoopContext): LibraryContext {
  return { project, config, now: clock() };
}

export function escalate(reason: WorkStop['reason'], escalation: Escalation, code?: WorkStop['code']): JobStopped {
  return { result: 'stop', stop: { reason, detail: escalation.why, escalation, code } };
}

export function waitFor(reason: 'waiting' | 'unsafe', detail: string, code?: WorkStop['code']): JobStopped {
  return { result: 'stop', stop: { reason, detail, code } };
}

export function triedIn(failures: readonly LoggedAttempt[]): string[] {
  return failures.map(({ approach, error, why, result }) => `${approach} (${error ?? why ?? result})`);
}

/**
 * Runs a job until it stops, and logs the stop. In an unattended run, a stop that needs a person also becomes a notice.
 * An error is logged as a stop too, and is thrown again unless it is a `HaltError`.
 */
export async function runLoop<Payload>(
  context: LoopContext,
  job: LoopJob<Payload>,
): Promise<WorkStop & { payload?: Payload }> {
  const conclude = async (reached: WorkStop): Promise<WorkStop> => {
    const stop = loggedStop(reached);
    try {
      await job.onStop?.(stop);
    } finally {
      if (job.log.stop(stop) && context.isUnattended)
        announceStop(context.project, job.log, job.title, context.clock());
    }
    return stop;
  };
  return takeSteps(context, job).then(
    async ({ stop, payload }) => ({ ...(await conclude(stop)), payload }),
    async (error: unknown) => {
      const stop = await conclude(stopForError(job.log, error));
      if (error instanceof HaltError) return stop;
      throw error;
    },
  );
}

async function takeSteps<Payload>(context: LoopContext, job: LoopJob<Payload>): Promise<JobStopped<Payload>> {
  const { log } = job;
  const limits = { maxSteps: job.maxSteps ?? DEFAULT_MAX_STEPS, contextTokens: context.config.agent.contextTokens };
  for (;;) {
    const directive = log.directive(limits);
    if (directive.do === 'stop') return { result: 'stop', stop: stopAtLimit(log, directive.reason, directive.why) };

    const next = job.next();
    const failures = failuresOf(log.attempts, next.step);
    const chosen = nextApproach(log, next, failures);
    const measured = await context.measureContext(async () =>
      chosen === undefined ? outOfApproaches(log, next) : next.act(chosen, failures),
    );
    const outcome = measured.value;
    if (outcome.result === 'stop') return outcome;
    const approach = chosen ?? SETTLE;
    const { result, data, action = approach } = outcome;
    const error = outcome.result === 'failed' ? outcome.error : undefined;
    const contextTokens = measured.contextTokens || undefined;
    const attempt = { step: next.step, approach, action, result, error, contextTokens };
    if (outcome.result === 'done' && outcome.land) await log.attemptWith(outcome.land, attempt, data);
    else log.attempt(attempt, data);
  }
}

/** Picks the first approach that has not failed. It goes by name, since a resumed run may list others. */
function nextApproach(log: WorkLog, action: JobStep<unknown>, failures: readonly LoggedAttempt[]): string | undefined {
  if (failures.length > MAX_APPROACHES || approachesLeft(log.attempts, action.step) === 0) return undefined;
  const failed = failures.map(({ approach }) => approach);
  return (action.approaches ?? [action.step]).find((approach) => !failed.includes(loggedText(approach)));
}

async function outOfApproaches<Payload>(log: WorkLog, action: JobStep<Payload>): Promise<StepResult<Payload>> {
  const failures = failuresOf(log.attempts, action.step);
  const open = openAttempts(log.attempts, action.step);
  if (action.exhausted && !open.some(({ approach }) => approach === SETTLE)) return action.exhausted(failures);
  const last = open.at(-1);
  return escalate('no-progress', {
    tried: triedIn(open),
    why: `The step "${action.step}" gets no further: ${last?.error ?? last?.why ?? 'there is no way to take it'}`,
    decision: 'whether to do this step by hand, or drop the goal',
    recommendation: 'drop it, unless the error names something that you can mend',
  });
}
