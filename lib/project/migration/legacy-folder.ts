// Decides whether the state that version 0.1 left in `.atlas/local/` is this user's. A clone can hold that folder too.

import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isTracked } from '../../git/queries.ts';
import { listFolder, readCache, readText, remove, rename, statOf, writeAtomic } from '../../storage/files.ts';
import { isRedirected, isTrackedEntry, realPath } from '../../storage/symlink-guard.ts';
import { wordSet } from '../../util/text.ts';
import { LOCAL_PATH } from '../paths.ts';
import { isPluginUser } from '../plugin-projects.ts';
import { isWorkflowJob } from '../private-files/private-folder.ts';
import type { Project } from '../project.ts';

/** A marker file in the private folder. While it exists, nothing is taken from `.atlas/local/`. */
export const FOREIGN_MARKER = 'foreign-local';

/** The names of 0.1's state files, up to the first dot. Files that people open, and the switches, are not listed. */
const STATE_NAMES = wordSet(`
  announced archive cache canaries canaries-on-offer claims diagnoses errors habits inbox journal last-hook made-up map
  nightly pain_ledger pulls requests revisions runs scorecard sessions skill-runs training trials unannounced-outage work`);

/** Lists the entries of `.atlas/local/` that belong in the private folder. */
export function legacyState(project: Project): string[] {
  const isState = (name: string): boolean => STATE_NAMES.has(name.split('.', 1)[0] ?? '') || name.endsWith('.pid');
  return listFolder(project.shared(LOCAL_PATH)).filter((name) => isState(name) && !name.endsWith('.lock'));
}

/** Says whose `.atlas/local/` is. `unknown` means that it is the user's unless git tracks it, and git failed to say. */
export function legacyOwner(project: Project): 'user' | 'stranger' | 'unknown' {
  if (isMarkedForeign(project)) return 'stranger';
  // Once the private folder is there unmarked, whatever turns up untracked was written on this machine.
  const mayBeOwn = existsSync(project.local()) || wasMadeHere(project) || holdsOnlySwitches(project);
  if (!mayBeOwn) return 'stranger';
  const { mainRoot } = project.checkout;
  if (isRedirected(mainRoot, LOCAL_PATH)) return isTracked(mainRoot, '.atlas') === undefined ? 'unknown' : 'stranger';
  const isCommitted = isTrackedEntry(realPath(project.shared(LOCAL_PATH)));
  return isCommitted === undefined ? 'unknown' : isCommitted ? 'stranger' : 'user';
}

/** Whether the folder holds no state. Switches only stop the hooks, so they are trusted without proof. */
function holdsOnlySwitches(project: Project): boolean {
  return project.hasSettings() && legacyState(project).length === 0;
}

/** Looks for a trace that 0.1 left where no clone or archive could have. */
function wasMadeHere(project: Project): boolean {
  const { git, mainRoot } = project.checkout;
  // A job starts from a clean checkout, so an untracked folder came from the workflow's cache.
  if (isWorkflowJob() || isPluginUser(mainRoot)) return true;
  if (git && readText(join(git.commonFolder, 'info', 'exclude'))?.includes(`/${LOCAL_PATH}/`)) return true;
  // The ledger's index records the ledger's inode, which a copy does not keep.
  const inode = statOf(project.shared(`${LOCAL_PATH}/pain_ledger.jsonl`))?.ino;
  const basis = readCache<{ basis?: unknown }>(project.shared(`${LOCAL_PATH}/cache/index/stamp.json`))?.basis;
  return inode !== undefined && typeof basis === 'string' && basis.endsWith(` ${inode}`);
}

export function isMarkedForeign(project: Project): boolean {
  return existsSync(project.local(FOREIGN_MARKER));
}

/** Records that `.atlas/local/` is a stranger's, since our own later traces would make it look like the user's. */
export function markForeign(project: Project): void {
  if (!existsSync(project.local())) {
    // The folder appears with its marker, so that a hook running beside this one never sees it unmarked.
    const draft = `${project.local()}.${process.pid}.tmp`;
    mkdirSync(draft, { recursive: true });
    writeFileSync(join(draft, FOREIGN_MARKER), '');
    try {
      rename(draft, project.local());
    } catch {
      // Another hook made the folder first.
      remove(draft);
    }
  }
  if (!isMarkedForeign(project)) writeAtomic(project.local(FOREIGN_MARKER), '');
}
