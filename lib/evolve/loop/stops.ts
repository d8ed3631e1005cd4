// Words the stops for limits and errors, and tells an absent user of a stop.

import { HaltError } from '../../evals/halt.ts';
import type { Project } from '../../project/project.ts';
import { postNotice } from '../../remedies/inbox.ts';
import { errorMessage } from '../../util/errors.ts';
import type { WorkLog, WorkStop } from './work-log.ts';

const ATTEMPTS_QUOTED = 6;

/** What a person has to decide after a stop, and what is recommended. */
type Advice = readonly [decision: string, recommendation: string];

const LIMIT_ADVICE = {
  budget: ['whether the goal is worth more', 'look at what was tried before starting over'],
  context: ['whether to go on', 'resume it in a fresh session: every finished step is kept'],
  'no-progress': ['whether to do it by hand, or drop the goal', 'mend what the last error names, then resume it'],
  unsafe: ['whether to keep what that action did', 'look at its effects before resuming'],
} as const;

const ERROR_ADVICE = {
  budget: [LIMIT_ADVICE.budget[0], 'run it again, which goes on from the finished runs'],
  agentDown: ['how to get the agent running again', 'run `atlas doctor --agent`, then run it again'],
  other: ['how to get past this error', 'mend what it names, then run it again'],
} as const;

function escalated(
  log: WorkLog,
  reason: WorkStop['reason'],
  why: string,
  [decision, recommendation]: Advice,
): WorkStop {
  const tried = log.attempts
    .slice(-ATTEMPTS_QUOTED)
    .map(
      ({ step, approach, result, error }) => `${step}${approach === step ? '' : `: ${approach}`} (${error ?? result})`,
    );
  return { reason, detail: why, escalation: { tried, why, decision, recommendation } };
}

export function stopAtLimit(log: WorkLog, reason: 'done' | keyof typeof LIMIT_ADVICE, why: string): WorkStop {
  return reason === 'done' ? { reason, detail: why } : escalated(log, reason, why, LIMIT_ADVICE[reason]);
}

/** The stop of an agent's task whose budget is used up. `flag` raises the limit that it reached. */
export function stopAtTaskBudget(log: WorkLog, why: string, flag: string): WorkStop {
  const advice = `if it was getting closer, go on with \`atlas loop extend ${log.id} ${flag} <total>\``;
  return escalated(log, 'budget', why, [LIMIT_ADVICE.budget[0], advice]);
}

export function stopForError(log: WorkLog, error: unknown): WorkStop {
  const why = errorMessage(error);
  if (!(error instanceof HaltError)) return escalated(log, 'blocked', why, ERROR_ADVICE.other);
  if (error.why === 'interrupted') return { reason: 'interrupted', detail: why };
  if (error.why === 'budget') return escalated(log, 'budget', why, ERROR_ADVICE.budget);
  return escalated(log, 'blocked', why, ERROR_ADVICE.agentDown);
}

/** Posts a notice for the next session's start if the stop needs a person. `title` must hold no captured text. */
export function announceStop(project: Project, log: WorkLog, title: string, now: Date): void {
  if (!log.needsPerson) return;
  const state = log.stopped?.escalation ? 'has stopped and needs your decision' : 'is ready for your approval';
  postNotice(project, `${title} ${state}; \`atlas status\` says more.`, now, log.file);
}
