// The interface to cron and launchd. Each starts the job's shell script every hour.

import { UserError } from '../../util/errors.ts';
import { runProcessSync } from '../../util/process.ts';
import { toStorableText } from '../../util/redact.ts';

const ANSWER_MS = 60_000;

export interface ScheduledJob {
  /** Names the project, in letters, digits and hyphens. */
  id: string;
  launcher: string;
  /** Where launchd puts what the script says when it cannot start our command. */
  errorLog: string;
}

export interface SchedulerChange {
  /** A row of the preview. */
  summary: string;
  apply(): void;
}

/** `add` and `remove` only plan. They return no changes when the job is already as requested. */
export interface Scheduler {
  readonly name: 'cron' | 'launchd';
  /** Why a job that this scheduler starts may be unable to read the project. */
  accessWarning?(root: string): string | undefined;
  add(job: ScheduledJob): SchedulerChange[];
  remove(job: ScheduledJob): SchedulerChange[];
}

interface SchedulerReply {
  stdout: Buffer;
  complaint: string;
  /** The error to throw if the program's failure is not expected. Undefined when it exited with 0. */
  refusal?: UserError;
}

/** Runs a scheduler's program, and throws if it cannot start. LC_ALL=C keeps its errors matchable in any locale. */
export function callScheduler(program: string, args: readonly string[], input?: Buffer): SchedulerReply {
  const { error, status, stdout, stderr } = runProcessSync(program, args, {
    input,
    env: { ...process.env, LC_ALL: 'C' },
    timeoutMs: ANSWER_MS,
  });
  if (error && status === null)
    throw new UserError(`\`${program}\` could not be run (${error.message}). Install it, or use another --target.`);
  const complaint = toStorableText(stderr.trim() || `status ${status}`, 300);
  const refusal = new UserError(`\`${program} ${args[0]}\` failed (${complaint}). Put that right, and try again.`);
  return { stdout, complaint, refusal: status === 0 ? undefined : refusal };
}
