import { rmSync } from 'node:fs';
import { DAY_MS } from '../util/time.ts';
import type { Fault } from './faults.ts';
import { faultFiles, faultLogs } from './faults.ts';
import type { Project } from './project.ts';

const RECENT_MS = 7 * DAY_MS;

export function readFaults(project: Project): Fault[] {
  return faultLogs(project).flatMap((log) => log.read());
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
