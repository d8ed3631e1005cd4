// Decides from the attempts so far whether work is progressing or stuck. Our jobs and an agent's tasks share it.

import * as z from 'zod/mini';
import { isCloser } from './check-figures.ts';

/** How many more approaches a step may try after the one that got stuck. */
export const MAX_APPROACHES = 3;
const FAILURES_OF_A_CHECK = 3;

export const attemptSchema = z.object({
  /** The part of the goal that the attempt served. Each step has one check. */
  step: z.string(),
  approach: z.string(),
  /** What was done; equal actions mean a repeat. It is stored redacted, so a hash in it must be short. */
  action: z.string(),
  /** `done` is a pass of the check for the whole goal. */
  result: z.enum(['passed', 'failed', 'done']),
  class: z.enum(['progress', 'stuck', 'done']),
  why: z.optional(z.string()),
  error: z.optional(z.string()),
  /** Set on a failure that came closer to passing than any before it. */
  closer: z.optional(z.boolean()),
  /** How full the agent's context was. */
  contextTokens: z.optional(z.number()),
});

export type ClassifiedAttempt = z.output<typeof attemptSchema>;
export type StepAttempt = Omit<ClassifiedAttempt, 'class' | 'why' | 'closer'>;

export interface WorkLimits {
  maxSteps: number;
  contextTokens: number;
}

export type LoopDirective =
  | { do: 'continue' }
  | { do: 'change-approach'; why: string; tried: string[]; left: number }
  | { do: 'narrow-or-escalate'; why: string; tried: string[] }
  | { do: 'stop'; reason: 'done' | 'budget' | 'context'; why: string };

const PLACE_OR_TIME = /:\d+|\(\d+,\d+\)|\b(?:line|column|pid) \d+|\b[\d.]+ ?m?s\b/g;
const MADE_UP_NAME = /\b(?:0x)?(?=[a-f]*\d)[0-9a-f]{4,}\b|\b(?:tmp|temp)[/\\][^\s/\\]+/g;

/** Strips line numbers, durations and temporary names from an error, so that two showings of it compare equal. */
function errorSignature(text = ''): string {
  return text.toLowerCase().replace(PLACE_OR_TIME, '').replace(MADE_UP_NAME, '').replace(/\s+/g, ' ').trim();
}

/** The attempts after the last one that passed and counted as progress. */
function sinceProgress<T extends ClassifiedAttempt>(history: readonly T[]): T[] {
  return history.slice(history.findLastIndex((one) => one.result === 'passed' && one.class === 'progress') + 1);
}

/** The attempts after the last one that passed or came closer. */
export function sinceHeadway<T extends ClassifiedAttempt>(history: readonly T[]): T[] {
  const open = sinceProgress(history);
  return open.slice(open.findLastIndex(({ closer }) => closer) + 1);
}

export function openAttempts<T extends ClassifiedAttempt>(history: readonly T[], step: string): T[] {
  return sinceProgress(history.filter((attempt) => attempt.step === step));
}

/** How many attempts a stuck step has left, whatever they are called. Undefined for a step that is not stuck. */
export function approachesLeft(history: readonly ClassifiedAttempt[], step: string): number | undefined {
  const open = sinceHeadway(openAttempts(history, step));
  const stuckAt = open.findIndex((attempt) => attempt.class === 'stuck');
  return stuckAt === -1 ? undefined : Math.max(0, MAX_APPROACHES - (open.length - 1 - stuckAt));
}

export function failuresOf<T extends ClassifiedAttempt>(history: readonly T[], step: string): T[] {
  return openAttempts(history, step).filter(({ result }) => result === 'failed');
}

/** Whether this very action has failed at this step, with no headway since. */
export function hasFailed(history: readonly ClassifiedAttempt[], step: string, action: string): boolean {
  return sinceHeadway(failuresOf(history, step)).some((failure) => failure.action === action);
}

export function classifyAttempt(history: readonly ClassifiedAttempt[], attempt: StepAttempt): ClassifiedAttempt {
  const { step, action, result, error } = attempt;
  const stuck = (why: string): ClassifiedAttempt => ({ ...attempt, class: 'stuck', why });
  if (result === 'done') return { ...attempt, class: 'done' };
  const failures = failuresOf(history, step);
  if (result === 'passed') {
    const repeats = history.filter(
      (earlier) => earlier.step === step && earlier.action === action && earlier.result === 'passed',
    ).length;
    // Fixing a step again in the way that worked before counts as progress once. After that it is a circle.
    return repeats > (failures.length > 0 ? 1 : 0)
      ? stuck('it repeated an action, and nothing came of it')
      : { ...attempt, class: 'progress' };
  }
  // An output that another step has met too is no gain, or renaming a step would earn the same credit again.
  const isNew = !sinceProgress(history).some((earlier) => earlier.error === error);
  const outputs = failures.map((failure) => failure.error ?? '');
  if (isNew && isCloser(outputs, error ?? '')) return { ...attempt, class: 'progress', closer: true };
  if (hasFailed(history, step, action)) return stuck('it repeated an action that had failed');
  if (failures.some((failure) => errorSignature(failure.error) === errorSignature(error)))
    return stuck('it met the same error twice');
  const wasStuck = approachesLeft(history, step) !== undefined;
  // A first failure, or a new error, still counts as progress, since something was learnt.
  return wasStuck || sinceHeadway(failures).length + 1 >= FAILURES_OF_A_CHECK
    ? stuck('its check will not pass')
    : { ...attempt, class: 'progress' };
}

/** Says what the work must do next. `sinceStop` counts the attempts since it was last stopped or started. */
export function nextDirective(
  history: readonly ClassifiedAttempt[],
  limits: WorkLimits,
  sinceStop: number,
): LoopDirective {
  const last = history.at(-1);
  if (last?.class === 'done') return { do: 'stop', reason: 'done', why: 'the work is finished' };
  if (history.length >= limits.maxSteps)
    return { do: 'stop', reason: 'budget', why: `it has taken its ${limits.maxSteps} steps` };
  if (sinceStop > 0 && (last?.contextTokens ?? 0) >= limits.contextTokens)
    return { do: 'stop', reason: 'context', why: `the context reached ${last?.contextTokens} tokens` };
  if (last?.class !== 'stuck') return { do: 'continue' };
  const open = sinceHeadway(openAttempts(history, last.step));
  const left = approachesLeft(history, last.step) ?? 0;
  const [why = '', tried] = [last.why, [...new Set(open.map(({ approach }) => approach))]];
  return left > 0 ? { do: 'change-approach', why, tried, left } : { do: 'narrow-or-escalate', why, tried };
}
