import { rmSync } from 'node:fs';
import * as z from 'zod/mini';
import { faultFiles, LOG_LIMIT_BYTES } from './faults.ts';
import { parseJson, tailLines } from './log.ts';
import type { Project } from './project.ts';
import { DAY_MS } from './time.ts';

const RECENT_MS = 7 * DAY_MS;

export interface Fault {
  at: string;
  code: string;
  detail: string;
}

export function readFaults(project: Project): Fault[] {
  const schema = z.object({ at: z.string(), code: z.string(), detail: z.string() });
  return faultFiles(project)
    .flatMap((file) => tailLines(file, 2 * LOG_LIMIT_BYTES))
    .flatMap((line) => schema.safeParse(parseJson(line)).data ?? []);
}

export interface FaultGroup {
  code: string;
  detail: string;
  count: number;
  lastAt: string;
}

/** The last week's faults, with repeats counted together, latest first. */
export function recentFaults(project: Project, now: Date): FaultGroup[] {
  const groups = new Map<string, FaultGroup>();
  for (const { at, code, detail } of readFaults(project)) {
    if (now.getTime() - Date.parse(at) > RECENT_MS) continue;
    groups.set(code + detail, { code, detail, count: (groups.get(code + detail)?.count ?? 0) + 1, lastAt: at });
  }
  return [...groups.values()].sort((a, b) => Date.parse(b.lastAt) - Date.parse(a.lastAt));
}

export function clearFaults(project: Project): void {
  for (const file of faultFiles(project)) rmSync(file, { force: true });
}
