// Pausing is a marker file that hooks check, and a log, so that no later read of a transcript records paused time.
import { readText, remove, writeWhole } from './files.ts';
import { appendRecords, forEachRecord } from './log.ts';
import { legacySwitch } from './migration/legacy-switches.ts';
import type { Project } from './project.ts';

/** Returns false if it already was so. */
export function setPaused(project: Project, paused: boolean, now: Date): boolean {
  if ((project.participation() === 'paused') === paused) return false;
  const log = project.local('pauses.jsonl');
  appendRecords(log, [{ v: 1, at: now.toISOString(), paused }]);
  if (paused) writeWhole(project.local('paused'), '');
  for (const file of legacySwitch(project, 'paused')) {
    if (paused) writeWhole(file, '');
    else remove(file);
  }
  // After its copy, which would otherwise bring it back.
  if (!paused) remove(project.local('paused'));
  for (const file of legacySwitch(project, 'pauses.jsonl')) writeWhole(file, readText(log) ?? '');
  return true;
}

/** A test of whether an ISO time fell within a pause. */
export function pausedAt(project: Project): (at: string) => boolean {
  const switches: { at: string; paused: boolean }[] = [];
  forEachRecord(project.local('pauses.jsonl'), (record) => {
    const { at, paused } = (record ?? {}) as Record<string, unknown>;
    if (typeof at === 'string') switches.push({ at, paused: paused === true });
  });
  return (at) => switches.findLast((change) => change.at <= at)?.paused ?? false;
}
