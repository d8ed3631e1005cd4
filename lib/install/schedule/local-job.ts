// Plans this project's daily job on this machine, or its removal.

import type { Project } from '../../project/project.ts';
import { applyChanges, changeTo, type FileChange } from '../../storage/changes.ts';
import { UserError } from '../../util/errors.ts';
import { cron } from './cron.ts';
import { dueDay, type NightlyState, nightlyStateFile } from './last-run.ts';
import { launchd } from './launchd.ts';
import { hasLauncher, launcherText, scheduledJobOf } from './launcher.ts';
import { tryLauncher } from './readiness.ts';
import type { Scheduler, SchedulerChange } from './scheduler.ts';

export interface RoutinePlan {
  changes: FileChange[];
  scheduler: SchedulerChange[];
  /** What the user has to know or do. */
  notes: string[];
}

export function localScheduler(): Scheduler {
  if (process.platform === 'win32')
    throw new UserError('Windows has neither cron nor launchd. Run this in WSL 2, or use another --target.');
  return process.platform === 'darwin' ? launchd : cron;
}

export async function planJob(project: Project, withEvolve: boolean, now: Date): Promise<RoutinePlan> {
  const scheduler = localScheduler();
  const job = scheduledJobOf(project);
  if (/\p{Cc}/u.test(job.launcher))
    throw new UserError('A scheduler cannot take a path with a control character. Set ATLAS_HOME to a plainer one.');
  const text = launcherText(project, withEvolve);
  const { problem, warnings } = await tryLauncher(text);
  if (problem) throw new UserError(`Nothing was scheduled. ${problem}`);
  const access = scheduler.accessWarning?.(project.checkout.mainRoot);
  // Marks today as done, or the next hourly start would catch up on a 03:00 from before the job existed.
  const start: NightlyState = { v: 1, day: dueDay(now) };
  return {
    changes: [
      ...changeTo(job.launcher, text),
      ...(hasLauncher(project) ? [] : changeTo(nightlyStateFile(project), JSON.stringify(start))),
    ],
    scheduler: scheduler.add(job),
    notes: [
      `Each day at 03:00, or in the first waking hour after it, ${scheduler.name} runs one iteration of the loop${withEvolve ? ' and one `atlas evolve`' : ''}. It spends without asking, up to the setting agent.weeklyUsd.`,
      ...(project.participation() === 'paused' ? ['It does nothing until you run `atlas resume`.'] : []),
      ...warnings,
      ...(access ? [access] : []),
    ],
  };
}

export function planJobRemoval(project: Project): RoutinePlan {
  const job = scheduledJobOf(project);
  const changes = [job.launcher, job.errorLog].flatMap((file) => changeTo(file, undefined));
  return { changes, scheduler: localScheduler().remove(job), notes: [] };
}

/** Writes the files and then updates the scheduler. If the scheduler refuses, the files are put back. */
export function applyRoutine({ changes, scheduler }: RoutinePlan): void {
  applyChanges(changes);
  try {
    for (const change of scheduler) change.apply();
  } catch (error) {
    applyChanges(changes.map((change) => ({ ...change, before: change.after, after: change.before })));
    throw error;
  }
}
