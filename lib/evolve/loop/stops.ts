// Words the stops for limits and errors, and tells an absent user of a stop.

import { HaltError } from '../../evals/halt.ts';
import type { Project } from '../../project/project.ts';
import { postNotice } from '../../remedies/inbox.ts';
import { errorMessage } from '../../util/errors.ts';
import type { WorkLog, WorkStop } from './work-log.ts';

const ATTEMPTS_QUOTED = 6;

const ADVICE = {
  budget: ['whether the goal is worth more', 'look at what was tried before starting over'],
  context: ['whether to go on', 'resume it in a fresh session: every finished step is kept'],
  'no-progress': ['whether to do it by hand, or drop the goal', 'mend what the last error names, then resume it'],
  unsafe: ['whether to keep what that action did', 'look at its effects before resuming'],
} as const;

function escalated(
  log: WorkLog,
  reason: WorkStop['reason'],
  why: string,
  decision: string,
  recommendation: string,
): WorkStop {
  const tried = log.attempts
    .slice(-ATTEMPTS_QUOTED)
    .map(
      ({ step, approach, result, error }) => `${step}${approach === step ? '' : `: ${approach}`} (${error ?? result})`,
    );
  return { reason, detail: why, escalation: { tried, why, decision, recommendation } };
}

export function stopAtLimit(log: WorkLog, reason: 'done' | keyof typeof ADVICE, why: string): WorkStop {
  if (reason === 'done') return { reason, detail: why };
  const [decision, recommendation] = ADVICE[reason];
  return escalated(log, reason, why, decision, recommendation);
}

export function stopForError(log: WorkLog, error: unknown): WorkStop {
  const why = errorMessage(error);
  if (!(error instanceof HaltError))
    return escalated(log, 'blocked', why, 'how to get past this error', 'mend what it names, then run it again');
  if (error.why === 'interrupted') return { reason: 'interrupted', detail: why };
  return error.why === 'budget'
    ? escalated(log, 'budget', why, ADVICE.budget[0], 'run it again, which goes on from the finished runs')
    : escalated(
        log,
        'blocked',
        why,
        'how to get the agent running again',
        'run `atlas doctor --agent`, then run it again',
      );
}

/** Posts a notice for the next session's start if the stop needs a person. `title` must hold no captured text. */
export function announceStop(project: Project, log: WorkLog, title: string, now: Date): void {
  if (!log.needsPerson) return;
  const state = log.stopped?.escalation ? 'has stopped and needs your decision' : 'is ready for your approval';
  postNotice(project, `${title} ${state}; \`atlas status\` says more.`, now);
}
