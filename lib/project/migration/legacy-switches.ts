// Hooks of version 0.1 read `pause`, `uninstall` and `purge` from `.atlas/local/`, and its command writes them there.
// So these few files are kept in both places.
import { existsSync, utimesSync } from 'node:fs';
import { dirname } from 'node:path';
import { readText, remove, statOf, writeAtomic } from '../../storage/files.ts';
import { isUntrackedFile } from '../../storage/symlink-guard.ts';
import { parseJson } from '../../util/json.ts';
import { LOCAL_PATH } from '../paths.ts';
import type { Project } from '../project.ts';

const PAUSE_LOG = 'pauses.jsonl';
const MARKERS = ['paused', 'uninstalled', 'purged'] as const;

type Switch = (typeof MARKERS)[number] | typeof PAUSE_LOG;

function placesOf(project: Project, name: Switch): [current: string, legacy: string] {
  return [project.local(name), project.shared(`${LOCAL_PATH}/${name}`)];
}

export function areSwitchesInStep(project: Project): boolean {
  return [...MARKERS, PAUSE_LOG as Switch].every((name) => {
    const [current, legacy] = placesOf(project, name);
    return statOf(current)?.size === statOf(legacy)?.size;
  });
}

/** Copies a marker that is in either place to both, and merges the pause logs. The latest entry decides on the pause. */
export function syncSwitches(project: Project): void {
  const logs = placesOf(project, PAUSE_LOG);
  const [current, legacy] = logs.map((file) => readText(file));
  if (current !== legacy) {
    // Every line starts with its time, so they sort by it.
    const lines = [...new Set(`${current ?? ''}\n${legacy ?? ''}`.split('\n').filter(Boolean))].sort();
    const latest = lines.map((line) => parseJson(line) as { paused?: unknown } | undefined).findLast(Boolean);
    if (latest?.paused === false) for (const file of placesOf(project, 'paused')) remove(file);
    for (const file of logs) writeAtomic(file, lines.map((line) => `${line}\n`).join(''));
  }
  for (const name of MARKERS) {
    const places = placesOf(project, name);
    const made = places.map(statOf).find(Boolean);
    for (const file of made ? places.filter((place) => statOf(place)?.size !== 0) : []) {
      writeAtomic(file, '');
      // The copy keeps the marker's time, since the time of `purged` says when the purge was.
      if (made) utimesSync(file, made.atime, made.mtime);
    }
  }
}

/** The files of `.atlas/local/` that only hooks of 0.1 have a use for. */
export const LEGACY_LEFTOVERS = [...MARKERS, PAUSE_LOG, '.gitignore'].map((name) => `${LOCAL_PATH}/${name}`);

/** Gives the path of a switch's copy for hooks of 0.1, or none if writing there is unsafe or changes a tracked file. */
export function legacySwitchPaths(project: Project, name: Switch): string[] {
  const [, file] = placesOf(project, name);
  const isBlocked = [dirname(file), dirname(dirname(file))].some((folder) => statOf(folder)?.isDirectory() === false);
  return !isBlocked && isUntrackedFile(project.checkout.mainRoot, `${LOCAL_PATH}/${name}`) ? [file] : [];
}

/** Restores the copies after `git clean`. Without them, hooks of 0.1 would resume in a project that has settings. */
export function restoreSwitches(project: Project): void {
  const isOff = existsSync(project.local('paused')) || existsSync(project.local('uninstalled'));
  if (isOff && project.hasSettings() && legacySwitchPaths(project, 'paused').length > 0) syncSwitches(project);
}
