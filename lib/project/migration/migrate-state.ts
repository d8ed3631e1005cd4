// Brings private state in from its earlier places: `.atlas/local/` of version 0.1, or the per-user folder of a project
// that has since got git. Hooks of 0.1 go on writing there until the next `init`, so every run looks, at little cost.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { listFolder, makeFolder, readText, remove, writeAtomic } from '../../storage/files.ts';
import { finishInterruptedWrite } from '../../storage/journal.ts';
import { isRunning, withLockIfFree } from '../../storage/lock.ts';
import { realPath } from '../../storage/symlink-guard.ts';
import { errorCode, UserError } from '../../util/errors.ts';
import { LOCAL_PATH } from '../paths.ts';
import { perUserStateFolder } from '../private-files/private-folder.ts';
import type { Project } from '../project.ts';
import { isMarkedForeign, legacyOwner, legacyState, markForeign } from './legacy-folder.ts';
import { areSwitchesInStep, restoreSwitches, syncSwitches } from './legacy-switches.ts';
import { moveState } from './move-state.ts';

/** How long to wait for a lock. If it stays taken, the move is left to the next run. */
const WAIT_MS = 2000;

/** Moves old state in, and returns the private folder. If that cannot be made, returns the old folder with the state. */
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
    // The owner is unknown, so the state waits until git works again. A pause must take effect at once.
    else syncSwitches(project);
  } catch (error) {
    // A disk that is full or read-only loses nothing: the files stay, `atlas doctor` names them, and the next run retries.
    if (!errorCode(error) && !(error instanceof UserError)) throw error;
  }
  return usable;
}

function moveLegacyState(project: Project, legacy: string): void {
  withLockIfFree(project.local('ledger'), WAIT_MS, () => {
    // The switches go first, so that a project that was paused or uninstalled never looks active.
    syncSwitches(project);
    // In 0.1 only `init` wrote this `.gitignore`, so it shows that `init` has run.
    if (existsSync(join(legacy, '.gitignore')) && !existsSync(project.local('initialised')))
      writeAtomic(project.local('initialised'), '');
    // Hooks of 0.1 take this lock for the ledger, the plan and the journal.
    withLockIfFree(join(legacy, 'ledger'), WAIT_MS, () => {
      finishInterruptedWrite(legacy);
      // A running job of 0.1 goes on writing its log, so its files stay until it has ended.
      const staying = isJobRunning(legacy) ? /^work$|\.pid$/ : undefined;
      const names = legacyState(project).filter((name) => !staying?.test(name));
      moveState(legacy, names, project);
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
  // This marker shows a move that was cut short. Without one, an existing private folder needs no look in `~/.atlas/`.
  const moving = project.local('moving-in');
  if (existsSync(project.local()) ? !existsSync(moving) : !project.hasSettings()) return;
  const earlier = perUserStateFolder(realPath(project.checkout.mainRoot));
  if (earlier === project.local() || !existsSync(earlier)) return;
  writeAtomic(moving, '');
  withLockIfFree(project.local('ledger'), WAIT_MS, () => {
    moveState(earlier, listFolder(earlier), project);
    remove(earlier);
    remove(moving);
  });
}
