// Observe the log, decide, act, check. Tickets, discovery and training are each a Job on this one loop.
import { withLock } from '../../base/lock.ts';
import { postNotice } from '../../heal/inbox.ts';
import { Halt } from '../../proving/halt.ts';
import type { Lab } from '../../proving/lab.ts';
import { failuresOf, MAX_APPROACHES } from './judge.ts';
import type { Escalation, LoggedAttempt, Stop, WorkLog } from './work-log.ts';

const DEFAULT_MAX_STEPS = 100;

export type StepResult =
  /** `action` tells two attempts apart; by default it is the approach. `data` is kept for later steps. */
  | { result: 'passed' | 'done'; action?: string; data?: unknown }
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
export type Workshop = Pick<Lab, 'project' | 'config' | 'clock' | 'contextTokens'>;

export function escalate(reason: Stop['reason'], escalation: Escalation): StepResult {
  return { result: 'stop', stop: { reason, detail: escalation.why, escalation } };
}

export function waitFor(reason: 'waiting' | 'unsafe', detail: string): StepResult {
  return { result: 'stop', stop: { reason, detail } };
}

export function triedIn(failures: readonly LoggedAttempt[]): string[] {
  return failures.map(({ approach, error }) => `${approach} (${error})`);
}

/** One piece of work of a kind at a time. The lock's holder may be slow, but a second one does not wait for it. */
export function alone<T>({ project }: Pick<Workshop, 'project'>, kind: string, work: () => Promise<T>): Promise<T> {
  return withLock(project.local(kind), 0, work);
}

/** With `isUnattended`, a stop that needs a person is also kept for the next session's start. */
export async function runLoop(workshop: Workshop, job: Job, isUnattended: boolean): Promise<Stop> {
  const stop = await work(workshop, job).catch((error: unknown): Stop => {
    if (!(error instanceof Halt)) throw error;
    if (error.why === 'interrupted') return { reason: 'interrupted', detail: error.message };
    const decision = error.why === 'budget' ? 'whether it is worth more' : 'how to get the agent running again';
    const recommendation =
      error.why === 'budget'
        ? 'run it again, which goes on from the finished runs'
        : 'run `atlas doctor --agent`, then run it again';
    const tried = job.log.attempts.map(({ step, result }) => `${step} ${result}`);
    return {
      reason: error.why === 'budget' ? 'budget' : 'blocked',
      detail: error.message,
      escalation: { tried, why: error.message, decision, recommendation },
    };
  });
  await job.onStop?.(stop);
  const isNews = job.log.stop(stop);
  if (isNews && isUnattended && (stop.escalation || stop.reason === 'unsafe'))
    postNotice(
      workshop.project,
      `${job.title} ${stop.escalation ? 'is stuck' : 'is ready for your approval'}; \`atlas status\` says more.`,
      workshop.clock(),
    );
  return stop;
}

async function work(workshop: Workshop, job: Job): Promise<Stop> {
  const { log } = job;
  const limits = { maxSteps: job.maxSteps ?? DEFAULT_MAX_STEPS, contextTokens: workshop.config.agent.contextTokens };
  for (;;) {
    const directive = log.directive(limits);
    if (directive.do === 'stop') {
      if (directive.reason === 'done') return { reason: 'done', detail: directive.why };
      const recommendation =
        directive.reason === 'context'
          ? 'run it again: every finished step is kept'
          : 'look at what was tried before starting over';
      const tried = log.attempts.slice(-5).map(({ step, result }) => `${step} ${result}`);
      return {
        reason: directive.reason,
        detail: directive.why,
        escalation: { tried, why: directive.why, decision: 'whether to go on', recommendation },
      };
    }

    const action = job.next();
    const failures = failuresOf(log.attempts, action.step);
    const approaches = (action.approaches ?? [action.step]).slice(0, MAX_APPROACHES + 1);
    const approach = directive.do === 'narrow-or-escalate' ? undefined : approaches[failures.length];
    workshop.contextTokens = 0;
    const outcome = await (approach === undefined ? outOfApproaches(action, failures) : action.act(approach, failures));
    if (outcome.result === 'stop') return outcome.stop;
    const taken = approach ?? 'settle';
    const error = outcome.result === 'failed' ? outcome.error : undefined;
    const contextTokens = workshop.contextTokens || undefined;
    log.attempt(
      {
        step: action.step,
        approach: taken,
        action: outcome.action ?? taken,
        result: outcome.result,
        error,
        contextTokens,
      },
      outcome.data,
    );
  }
}

function outOfApproaches(action: Action, failures: readonly LoggedAttempt[]): StepResult | Promise<StepResult> {
  if (action.exhausted && failures.at(-1)?.approach !== 'settle') return action.exhausted(failures);
  return escalate('no-progress', {
    tried: triedIn(failures),
    why: `The step "${action.step}" will not pass: ${failures.at(-1)?.error}`,
    decision: 'whether to do this step by hand, or drop the goal',
    recommendation: 'drop it, unless the error names something that you can mend',
  });
}
