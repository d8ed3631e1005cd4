// Brings private state in from where it used to be: `.atlas/local/` of version 0.1, or the per-user folder of a project
// that has since got git. Hooks of 0.1 go on writing there until the next `init`, so every run looks, at little cost.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { listFolder, makeFolder, readText, remove, writeWhole } from '../../storage/files.ts';
import { realPath } from '../../storage/links.ts';
import { isRunning, withLockIfFree } from '../../storage/lock.ts';
import { errorCode, UserError } from '../../util/errors.ts';
import { finishInterruptedWrite } from '../journal.ts';
import { LOCAL_PATH } from '../paths.ts';
import type { Project } from '../project.ts';
import { perUserStateFolder } from '../state-folder.ts';
import { isMarkedForeign, legacyOwner, legacyState, markForeign } from './legacy-folder.ts';
import { areSwitchesInStep, restoreSwitches, syncSwitches } from './legacy-switches.ts';
import { moveState } from './move-state.ts';

/** What is not moved within this is left to the next run. */
const WAIT_MS = 2000;

/** Gives the folder to use: the project's own, or the old one if that holds the state and the new one cannot be made. */
export function migrateState(project: Project): string {
  const legacy = project.shared(LOCAL_PATH);
  let usable = project.local();
  try {
    adoptPerUserState(project);
    if (!existsSync(legacy)) restoreSwitches(project);
    if (!existsSync(legacy) || isMarkedForeign(project)) return usable;
    if (existsSync(project.local()) && legacyState(project).length === 0 && areSwitchesInStep(project)) return usable;
    const owner = legacyOwner(project);
    if (owner === 'stranger') {
      // A project that takes no part is left without a trace.
      if (existsSync(project.local()) || project.hasSettings()) markForeign(project);
      return usable;
    }
    if (owner === 'user') usable = legacy;
    makeFolder(project.local());
    usable = project.local();
    if (owner === 'user') moveLegacyState(project, legacy);
    // The state waits until git works again, but a pause cannot.
    else syncSwitches(project);
  } catch (error) {
    // A disk that is full or read-only loses nothing: the files stay, `atlas doctor` names them, and the next run retries.
    if (!errorCode(error) && !(error instanceof UserError)) throw error;
  }
  return usable;
}

function moveLegacyState(project: Project, legacy: string): void {
  withLockIfFree(project.local('ledger'), WAIT_MS, () => {
    // First, so that a project that was paused or uninstalled never looks active.
    syncSwitches(project);
    // Only `init` wrote this file.
    if (existsSync(join(legacy, '.gitignore')) && !existsSync(project.local('initialised')))
      writeWhole(project.local('initialised'), '');
    // Hooks of 0.1 take this lock for the ledger, the plan and the journal.
    withLockIfFree(join(legacy, 'ledger'), WAIT_MS, () => {
      finishInterruptedWrite(project, legacy);
      // A job of 0.1 that is running goes on writing its log, so that moves once it has ended.
      const waiting = isJobRunning(legacy) ? /^work$|\.pid$/ : undefined;
      moveState(
        legacy,
        legacyState(project).filter((name) => !waiting?.test(name)),
        project,
      );
    });
  });
}

function isJobRunning(legacy: string): boolean {
  return listFolder(legacy).some((name) => {
    const holder = name.endsWith('.pid') ? Number(readText(join(legacy, name))) : 0;
    return holder > 0 && isRunning(holder) && existsSync(join(legacy, name.replace(/pid$/, 'lock')));
  });
}

function adoptPerUserState(project: Project): void {
  // The marker shows a move that was cut short. It spares every other hook the look in the user's folder.
  const moving = project.local('moving-in');
  if (existsSync(project.local()) ? !existsSync(moving) : !project.hasSettings()) return;
  const earlier = perUserStateFolder(realPath(project.checkout.mainRoot));
  if (earlier === project.local() || !existsSync(earlier)) return;
  writeWhole(moving, '');
  withLockIfFree(project.local('ledger'), WAIT_MS, () => {
    moveState(earlier, listFolder(earlier), project);
    remove(earlier);
    remove(moving);
  });
}
