// `.atlas/local/` as version 0.1 left it, and whether it is this user's. A clone or an archive can hold one too.

import { existsSync, mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isTracked } from '../../git/queries.ts';
import { listFolder, readCache, readText, remove, statOf, writeWhole } from '../../storage/files.ts';
import { isRedirected, isTrackedEntry, realPath } from '../../storage/links.ts';
import { wordSet } from '../../util/text.ts';
import { LOCAL_PATH } from '../paths.ts';
import { isPluginUser } from '../plugin-users.ts';
import type { Project } from '../project.ts';
import { isWorkflowJob } from '../state-folder.ts';

/** In the private folder. While it is there, nothing is taken from `.atlas/local/`. */
export const FOREIGN_MARKER = 'foreign-local';

/** What 0.1 wrote there, up to the first dot, less the files that people open and the switches that its hooks read. */
const STATE_NAMES = wordSet(`
  announced archive cache canaries canaries-on-offer claims diagnoses errors habits inbox journal last-hook made-up map
  nightly pain_ledger pulls requests revisions runs scorecard sessions skill-runs training trials unannounced-outage work`);

/** The names in it that belong in the private folder. */
export function legacyState(project: Project): string[] {
  const isState = (name: string): boolean => STATE_NAMES.has(name.split('.', 1)[0] ?? '') || name.endsWith('.pid');
  return listFolder(project.shared(LOCAL_PATH)).filter((name) => isState(name) && !name.endsWith('.lock'));
}

/** `unknown` is the user's unless git tracks it, and git could not be asked. */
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

/** These can only stop the hooks, so they need no proof. A paused project without git brings them when it is moved. */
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

/** Remembers the verdict, since the traces that we ourselves leave from now on would overturn it. */
export function markForeign(project: Project): void {
  if (!existsSync(project.local())) {
    // The folder appears with its marker, so that a hook running beside this one never sees it unmarked.
    const draft = `${project.local()}.${process.pid}.tmp`;
    mkdirSync(draft, { recursive: true });
    writeFileSync(join(draft, FOREIGN_MARKER), '');
    try {
      renameSync(draft, project.local());
    } catch {
      // That other hook was first.
      remove(draft);
    }
  }
  if (!isMarkedForeign(project)) writeWhole(project.local(FOREIGN_MARKER), '');
}
