// Hooks never complain aloud. What goes wrong is written here, for `atlas doctor`.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { shortHash } from './hash.ts';
import { appendRecords, parseJson, rotatePast, tailLines } from './log.ts';
import { atlasHome, type Project } from './project.ts';
import { capture } from './redact.ts';

const LOG_LIMIT_BYTES = 128 * 1024;
const RECENT_MS = 7 * 24 * 60 * 60 * 1000;

export type FaultCode =
  'bad-input' | 'unknown-shape' | 'torn-line' | 'bad-config' | 'bad-map' | 'bad-plan' | 'hook-error';

export interface Fault {
  at: string;
  code: string;
  detail: string;
}

/** The second is used when the project's folder cannot be written. */
function faultLogs(project: Project): string[] {
  return [project.local('errors.jsonl'), join(atlasHome(), 'errors', `${shortHash(project.checkout.mainRoot)}.jsonl`)];
}

/** With the rotated ones, oldest first. */
export function faultFiles(project: Project): string[] {
  return faultLogs(project).flatMap((file) => [`${file}.1`, file]);
}

export function recordFault(project: Project, code: FaultCode, detail: string, now: Date): void {
  for (const file of faultLogs(project)) {
    try {
      appendRecords(file, [{ v: 1, at: now.toISOString(), code, detail: capture(detail, 300) }]);
      rotatePast(file, LOG_LIMIT_BYTES);
      return;
    } catch {
      // With both places unwritable there is nobody left to tell.
    }
  }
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
