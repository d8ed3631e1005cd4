// Which day's run was made last, and how it went.
import * as z from 'zod/mini';
import type { Project } from '../../project/project.ts';
import { readCache } from '../../storage/files.ts';

export const DUE_HOUR = 3;

const stateSchema = z.object({
  v: z.literal(1),
  /** No run is due for this day: it was made, or the job was installed then. */
  day: z.string(),
  /** `failed` names the steps that did, and is absent until the run ends. */
  run: z.optional(z.object({ at: z.string(), pid: z.number(), failed: z.optional(z.array(z.string())) })),
});

export type NightlyState = z.infer<typeof stateSchema>;

export const stateFile = (project: Project): string => project.local('nightly.json');
export const logFile = (project: Project): string => project.local('nightly.log');

export function readState(project: Project): NightlyState | undefined {
  return stateSchema.safeParse(readCache(stateFile(project))).data;
}

/** The local date of the latest 03:00. Counted on the calendar, so a change of the clocks skips and repeats nothing. */
export function dueDay(now: Date): string {
  const date = now.getDate() - (now.getHours() < DUE_HOUR ? 1 : 0);
  return new Date(Date.UTC(now.getFullYear(), now.getMonth(), date)).toISOString().slice(0, 10);
}
