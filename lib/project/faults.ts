// Hooks never complain aloud. What goes wrong is written here, for `atlas doctor`.

import { join } from 'node:path';
import * as z from 'zod/mini';
import type { Log } from '../storage/define-log.ts';
import { defineLog } from '../storage/define-log.ts';
import { shortHash } from '../util/hash.ts';
import { capture } from '../util/redact.ts';
import { atlasHome } from './paths.ts';
import type { Project } from './project.ts';

export type FaultCode =
  'bad-input' | 'unknown-shape' | 'torn-line' | 'bad-config' | 'bad-map' | 'bad-plan' | 'bad-rules' | 'hook-error';

export interface Fault {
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
export function faultLogs(project: Project): Log<Fault>[] {
  const fallback = join(atlasHome(), 'errors', `${shortHash(project.checkout.mainRoot)}.jsonl`);
  return [faultLog(project.local('errors.jsonl')), faultLog(fallback)];
}

export function faultFiles(project: Project): string[] {
  return faultLogs(project).flatMap(({ files }) => files);
}

export function recordFault(project: Project, code: FaultCode, detail: string, now: Date): void {
  for (const log of faultLogs(project)) {
    try {
      log.append([{ at: now.toISOString(), code, detail: capture(detail, 300) }]);
      return;
    } catch {
      // With both places unwritable there is nobody left to tell.
    }
  }
}
