// Checks the daily job for `atlas doctor`. A project with no job gets no results.

import type { Project } from '../../project/project.ts';
import { readText } from '../../storage/files.ts';
import { isRunning } from '../../storage/lock.ts';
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
    return [{ result: 'warn', detail: `The daily job is gone from ${scheduler.name}, or was edited. ${REPAIR}` }];
  const { problem, warnings } = await tryLauncher(text);
  const state = readNightlyState(project);
  const isOverdue = state && Date.parse(dueDay(now)) - Date.parse(state.day) > DAY_MS;
  if (isOverdue && project.participation() === 'on')
    warnings.push(`It has missed a whole day. Unless the machine was off, check that ${scheduler.name} is running.`);
  const { result, detail } = lastRun(project, state?.run);
  return [
    { result, detail: `The daily job is in ${scheduler.name}. ${detail}` },
    ...(problem ? [{ result: 'fail', detail: `${problem} ${REPAIR}` } as const] : []),
    ...warnings.map((warning) => ({ result: 'warn', detail: warning }) as const),
  ];
}

function lastRun(project: Project, run: NightlyState['run']): HealthResult {
  if (!run) return { result: 'ok', detail: 'It has not run yet.' };
  const last = `Its last run, at ${run.at},`;
  if (run.failed?.length === 0) return { result: 'ok', detail: `${last} went through.` };
  if (!run.failed && isRunning(run.pid)) return { result: 'ok', detail: `${last} is still going.` };
  const ending = run.failed ? `failed in ${run.failed.join(' and ')}` : 'was cut short';
  return { result: 'warn', detail: `${last} ${ending}. See ${nightlyLogFile(project)}.` };
}
