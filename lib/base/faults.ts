// Hooks never complain aloud. What goes wrong is written here, for `atlas doctor`.
import { join } from 'node:path';
import { shortHash } from './hash.ts';
import { appendRecords, rotatePast } from './log.ts';
import { atlasHome } from './paths.ts';
import type { Project } from './project.ts';
import { capture } from './redact.ts';

export const LOG_LIMIT_BYTES = 128 * 1024;

export type FaultCode =
  'bad-input' | 'unknown-shape' | 'torn-line' | 'bad-config' | 'bad-map' | 'bad-plan' | 'bad-rules' | 'hook-error';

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
