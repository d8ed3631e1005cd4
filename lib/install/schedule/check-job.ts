// Checks the daily job for `atlas doctor`. A project with no job gets no results.

import type { Project } from '../../project/project.ts';
import { readText, statOf } from '../../storage/files.ts';
import { isRunning } from '../../storage/lock.ts';
import { tailLines } from '../../storage/read-lines.ts';
import { toStorableText } from '../../util/redact.ts';
import { DAY_MS } from '../../util/time.ts';
import type { HealthResult } from '../health-check.ts';
import { dueDay, type NightlyState, nightlyLogFile, readNightlyState } from './last-run.ts';
import { scheduledJobOf } from './launcher.ts';
import { localScheduler } from './local-job.ts';
import { tryLauncher } from './readiness.ts';

const REPAIR = 'Run `atlas skill-discovery-loop --routine-create` again.';

export async function checkDailyJob(project: Project, now: Date): Promise<HealthResult[]> {
  const job = scheduledJobOf(project);
  const text = readText(job.launcher);
  if (text === undefined) return [];
  const scheduler = localScheduler();
  if (scheduler.add(job).length > 0)
    return [
      {
        result: 'warn',
        detail: `The daily job is gone from ${scheduler.name}, was edited, or is an earlier version's. ${REPAIR}`,
      },
    ];
  const { problem, warnings } = await tryLauncher(text);
  const state = readNightlyState(project);
  const isOverdue = state && Date.parse(dueDay(now)) - Date.parse(state.day) > DAY_MS;
  if (isOverdue && project.participation() === 'on')
    warnings.push(`It has missed a whole day. Unless the machine was off, check that ${scheduler.name} is running.`);
  // A run that has started shows that the job can read the project.
  const access = !state?.run && scheduler.accessWarning?.(project.checkout.mainRoot);
  if (access) warnings.push(access);
  warnings.push(...startErrors(job.errorLog, now));
  const { result, detail } = lastRun(project, state?.run);
  return [
    { result, detail: `The daily job is in ${scheduler.name}. ${detail}` },
    ...(problem ? [{ result: 'fail', detail: `${problem} ${REPAIR}` } as const] : []),
    ...warnings.map((warning) => ({ result: 'warn', detail: warning }) as const),
  ];
}

/** The job starts every hour, so an error that still holds was logged within the last day. */
function startErrors(log: string, now: Date): string[] {
  const isRecent = now.getTime() - (statOf(log)?.mtimeMs ?? 0) < DAY_MS;
  const line = isRecent && tailLines(log, 4096).findLast((text) => text.trim() !== '');
  return line ? [`A start of the job in the last day said: ${toStorableText(line, 300)} (${log})`] : [];
}

function lastRun(project: Project, run: NightlyState['run']): HealthResult {
  if (!run) return { result: 'ok', detail: 'It has not run yet.' };
  const last = `Its last run, at ${run.at},`;
  if (run.failed?.length === 0) return { result: 'ok', detail: `${last} went through.` };
  if (!run.failed && isRunning(run.pid)) return { result: 'ok', detail: `${last} is still going.` };
  const ending = run.failed ? `failed in ${run.failed.join(' and ')}` : 'was cut short';
  return { result: 'warn', detail: `${last} ${ending}. See ${nightlyLogFile(project)}.` };
}
