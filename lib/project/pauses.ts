// Pausing is a marker file that hooks check, and a log, so that no later read of a transcript records paused time.

import * as z from 'zod/mini';
import { defineLog } from '../storage/define-log.ts';
import { readText, remove, writeAtomic } from '../storage/files.ts';
import { legacySwitchPaths } from './migration/legacy-switches.ts';
import type { Project } from './project.ts';

const pauseLog = defineLog({
  file: (project: Project) => project.local('pauses.jsonl'),
  schema: () => z.object({ at: z.string(), paused: z.boolean() }),
});

/** Pauses or resumes recording. Returns false if the project was already in that state. */
export function setPaused(project: Project, paused: boolean, now: Date): boolean {
  if ((project.participation() === 'paused') === paused) return false;
  const log = pauseLog(project);
  log.append([{ at: now.toISOString(), paused }]);
  if (paused) writeAtomic(project.local('paused'), '');
  for (const file of legacySwitchPaths(project, 'paused')) {
    if (paused) writeAtomic(file, '');
    else remove(file);
  }
  // The marker is removed after its copy for version 0.1, since a remaining copy would bring the marker back.
  if (!paused) remove(project.local('paused'));
  for (const file of legacySwitchPaths(project, 'pauses.jsonl')) writeAtomic(file, readText(log.file) ?? '');
  return true;
}

/** Returns a test of whether an ISO time fell within a pause. */
export function pausedAt(project: Project): (at: string) => boolean {
  const switches = pauseLog(project).read();
  return (at) => switches.findLast((change) => change.at <= at)?.paused ?? false;
}
