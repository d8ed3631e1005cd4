// `.atlas/local/` as version 0.1 left it, and whether it is this user's. A clone or an archive can hold one too.
import { existsSync, mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { listFolder, readCache, readText, remove, statOf, writeWhole } from '../files.ts';
import { isTrackedEntry, passesTrackedLink, realPath } from '../links.ts';
import { GAP_PROPOSAL_PATH, LOCAL_PATH, REPORT_PATH } from '../paths.ts';
import { isPluginUser } from '../plugin-users.ts';
import type { Project } from '../project.ts';
import { isWorkflowJob } from '../state-folder.ts';

/** In the private folder. While it is there, nothing is taken from `.atlas/local/`. */
export const FOREIGN_MARKER = 'foreign-local';

/** Files that people open, and the switches that hooks of 0.1 still read there. */
const STAYING = [
  basename(REPORT_PATH),
  basename(GAP_PROPOSAL_PATH),
  ...['.gitignore', '.DS_Store', 'paused', 'pauses.jsonl', 'uninstalled', 'purged'],
];

/** The names in it that belong in the private folder. */
export function legacyState(project: Project): string[] {
  return listFolder(project.shared(LOCAL_PATH)).filter((name) => !STAYING.includes(name) && !name.endsWith('.lock'));
}

export function isOwnLegacyFolder(project: Project): boolean {
  // Once the private folder is there unmarked, whatever turns up untracked was written on this machine.
  return (existsSync(project.local()) || wasMadeHere(project)) && !isLegacyFolderTracked(project);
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

/** Whether git tracks any file in it, or a link on the way to it. */
function isLegacyFolderTracked(project: Project): boolean {
  const folder = project.shared(LOCAL_PATH);
  return passesTrackedLink(project.checkout.mainRoot, folder) || isTrackedEntry(realPath(folder));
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
