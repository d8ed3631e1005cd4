// What cron and launchd have in common: each starts a shell script on the hour.
import { spawnSync } from 'node:child_process';
import { UserError } from '../../util/errors.ts';
import { capture } from '../../util/redact.ts';

const ANSWER_MS = 60_000;

export interface Job {
  /** Names the project, in letters, digits and hyphens. */
  id: string;
  launcher: string;
}

export interface SchedulerChange {
  /** A row of the preview. */
  summary: string;
  apply(): void;
}

/** Each gives no change where the job stands as asked already. */
export interface Scheduler {
  readonly name: 'cron' | 'launchd';
  add(job: Job): SchedulerChange[];
  remove(job: Job): SchedulerChange[];
}

/** Throws where the program cannot be started. Its messages are in English, since some are matched. */
export function callScheduler(program: string, args: readonly string[], input?: Buffer) {
  const { error, status, stdout, stderr } = spawnSync(program, args, {
    input,
    env: { ...process.env, LC_ALL: 'C' },
    timeout: ANSWER_MS,
  });
  if (error && status === null)
    throw new UserError(`\`${program}\` could not be run (${error.message}). Install it, or use another --target.`);
  const complaint = capture(String(stderr).trim() || `status ${status}`, 300);
  const refusal = new UserError(`\`${program} ${args[0]}\` failed (${complaint}). Put that right, and try again.`);
  return { stdout, complaint, refusal: status === 0 ? undefined : refusal };
}
