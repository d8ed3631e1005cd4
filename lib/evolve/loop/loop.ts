// Observe the log, decide, act, check. Tickets, discovery and training are each a Job on this one loop.
import { Halt } from '../../evals/halt.ts';
import type { Lab } from '../../evals/lab.ts';
import { approachesLeft, failuresOf, MAX_APPROACHES, openAttempts } from './judge.ts';
import { announceStop, stopAtLimit, stopForError } from './stops.ts';
import {
  type Escalation,
  type Landing,
  type LoggedAttempt,
  logged,
  loggedStop,
  type Stop,
  type WorkLog,
} from './work-log.ts';

const DEFAULT_MAX_STEPS = 100;
/** The approach under which the outcome of `exhausted` is logged. */
const SETTLE = 'settle';

export type StepResult =
  /** `action` tells two attempts apart; by default it is the approach. `data` is kept for later steps. */
  | { result: 'passed' | 'done'; action?: string; data?: unknown; land?: Landing }
  | { result: 'failed'; error: string; action?: string; data?: unknown }
  /** Nothing more can be done for now. */
  | { result: 'stop'; stop: Stop };

export interface Action {
  step: string;
  /** In order. None is taken twice, so a step with one is tried once. */
  approaches?: readonly string[];
  act(approach: string, failures: readonly LoggedAttempt[]): StepResult | Promise<StepResult>;
  /** When no approach is left: settle for less, or say what a person has to decide. */
  exhausted?(failures: readonly LoggedAttempt[]): StepResult | Promise<StepResult>;
}

export interface Job {
  log: WorkLog;
  /** For the user, as in "Ticket #3". It holds no captured text. */
  title: string;
  maxSteps?: number;
  /** The first step that has not passed. The last one's result is `done`. */
  next(): Action;
  /** Tidies up after any stop. */
  onStop?(stop: Stop): void | Promise<void>;
}

/** What the loop needs of a lab. */
export type Workshop = Pick<Lab, 'project' | 'config' | 'clock' | 'isUnattended' | 'contextTokens'>;

export function escalate(reason: Stop['reason'], escalation: Escalation): StepResult {
  return { result: 'stop', stop: { reason, detail: escalation.why, escalation } };
}

export function waitFor(reason: 'waiting' | 'unsafe', detail: string): StepResult {
  return { result: 'stop', stop: { reason, detail } };
}

export function triedIn(failures: readonly LoggedAttempt[]): string[] {
  return failures.map(({ approach, error, why, result }) => `${approach} (${error ?? why ?? result})`);
}

/**
 * With nobody there, a stop that needs a person is also kept for the next session's start. An error that is no
 * `Halt` is recorded as a stop too, and then thrown.
 */
export async function runLoop(workshop: Workshop, job: Job): Promise<Stop> {
  const conclude = async (reached: Stop): Promise<Stop> => {
    const stop = loggedStop(reached);
    try {
      await job.onStop?.(stop);
    } finally {
      if (job.log.stop(stop) && workshop.isUnattended)
        announceStop(workshop.project, job.log, job.title, workshop.clock());
    }
    return stop;
  };
  return work(workshop, job).then(conclude, async (error: unknown) => {
    const stop = await conclude(stopForError(job.log, error));
    if (error instanceof Halt) return stop;
    throw error;
  });
}

async function work(workshop: Workshop, job: Job): Promise<Stop> {
  const { log } = job;
  const limits = { maxSteps: job.maxSteps ?? DEFAULT_MAX_STEPS, contextTokens: workshop.config.agent.contextTokens };
  for (;;) {
    const directive = log.directive(limits);
    if (directive.do === 'stop') return stopAtLimit(log, directive.reason, directive.why);

    const action = job.next();
    const failures = failuresOf(log.attempts, action.step);
    const approach = nextApproach(log, action, failures);
    workshop.contextTokens = 0;
    const outcome = await (approach === undefined ? outOfApproaches(log, action) : action.act(approach, failures));
    if (outcome.result === 'stop') return outcome.stop;
    const taken = approach ?? SETTLE;
    const error = outcome.result === 'failed' ? outcome.error : undefined;
    const contextTokens = workshop.contextTokens || undefined;
    const { result, data } = outcome;
    const attempt = {
      step: action.step,
      approach: taken,
      action: outcome.action ?? taken,
      result,
      error,
      contextTokens,
    };
    if (outcome.result !== 'failed' && outcome.land) await log.attemptWith(outcome.land, attempt, data);
    else log.attempt(attempt, data);
  }
}

/** By name and not by position, since the list may differ in the run that resumes. */
function nextApproach(log: WorkLog, action: Action, failures: readonly LoggedAttempt[]): string | undefined {
  if (failures.length > MAX_APPROACHES || approachesLeft(log.attempts, action.step) === 0) return undefined;
  const failed = failures.map(({ approach }) => approach);
  return (action.approaches ?? [action.step]).find((approach) => !failed.includes(logged(approach)));
}

function outOfApproaches(log: WorkLog, action: Action): StepResult | Promise<StepResult> {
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
