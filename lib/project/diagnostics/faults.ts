// Faults are what goes wrong inside a hook. Hooks never print errors, so they log them here for `atlas doctor`.

import { join } from 'node:path';
import * as z from 'zod/mini';
import { defineLog, type Log } from '../../storage/define-log.ts';
import { remove } from '../../storage/files.ts';
import { errorMessage, ignoreErrors } from '../../util/errors.ts';
import { shortHash } from '../../util/hash.ts';
import { toStorableText } from '../../util/redact.ts';
import { DAY_MS } from '../../util/time.ts';
import { atlasHome } from '../paths.ts';
import type { Project } from '../project.ts';

const RECENT_MS = 7 * DAY_MS;

export type FaultCode =
  'bad-input' | 'unknown-shape' | 'torn-line' | 'bad-config' | 'bad-map' | 'bad-plan' | 'bad-rules' | 'hook-error';

interface Fault {
  at: string;
  code: string;
  detail: string;
}

const faultLog = defineLog({
  file: (file: string) => file,
  schema: () => z.object({ at: z.string(), code: z.string(), detail: z.string() }),
  rotateBytes: 128 * 1024,
});

/** The project's log, and one in the user's home for when the project's folder cannot be written. */
function faultLogs(project: Project): Log<Fault>[] {
  const fallback = join(atlasHome(), 'errors', `${shortHash(project.checkout.mainRoot)}.jsonl`);
  return [faultLog(project.local('errors.jsonl')), faultLog(fallback)];
}

export function faultFiles(project: Project): string[] {
  return faultLogs(project).flatMap(({ files }) => files);
}

/** Appends a fault to the first log that can be written. If neither can, the fault is lost. */
export function recordFault(project: Project, code: FaultCode, detail: string, now: Date): void {
  const fault = { at: now.toISOString(), code, detail: toStorableText(detail, 300) };
  for (const log of faultLogs(project)) if (ignoreErrors(() => log.append([fault]))) return;
}

interface FaultContext {
  project: Project;
  now: Date;
}

/** Runs a step that a hook can do without. If the step throws, a fault is recorded and the result is undefined. */
export function bestEffort<T>({ project, now }: FaultContext, step: () => T): T | undefined {
  try {
    return step();
  } catch (error) {
    recordFault(project, 'hook-error', errorMessage(error), now);
    return undefined;
  }
}

export async function bestEffortAsync<T>(
  { project, now }: FaultContext,
  step: () => Promise<T>,
): Promise<T | undefined> {
  try {
    return await step();
  } catch (error) {
    recordFault(project, 'hook-error', errorMessage(error), now);
    return undefined;
  }
}

export function readFaults(project: Project): Fault[] {
  return faultLogs(project).flatMap((log) => log.read());
}

export type FaultGroup = Omit<Fault, 'at'> & { count: number; lastAt: string };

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
  for (const file of faultFiles(project)) remove(file);
}
