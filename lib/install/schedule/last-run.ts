// The daily job's saved state: which day it last ran for, and how that run went.
import * as z from 'zod/mini';
import type { Project } from '../../project/project.ts';
import { readCache } from '../../storage/files.ts';

export const DUE_HOUR = 3;

const stateSchema = z.object({
  v: z.literal(1),
  /** The last day that needs no more runs, because the job ran or was installed on it. */
  day: z.string(),
  /** The last run. `failed` lists the steps that failed, and is absent until the run ends. */
  run: z.optional(z.object({ at: z.string(), pid: z.number(), failed: z.optional(z.array(z.string())) })),
});

export type NightlyState = z.infer<typeof stateSchema>;

export const nightlyStateFile = (project: Project): string => project.local('nightly.json');
export const nightlyLogFile = (project: Project): string => project.local('nightly.log');

export function readNightlyState(project: Project): NightlyState | undefined {
  return stateSchema.safeParse(readCache(nightlyStateFile(project))).data;
}

/** The local date of the latest 03:00. It uses the calendar, so daylight saving never skips or repeats a day. */
export function dueDay(now: Date): string {
  const date = now.getDate() - (now.getHours() < DUE_HOUR ? 1 : 0);
  return new Date(Date.UTC(now.getFullYear(), now.getMonth(), date)).toISOString().slice(0, 10);
}
