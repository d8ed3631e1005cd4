// Plans and applies `atlas purge`, which deletes what was recorded about a project.
import { existsSync } from 'node:fs';
import { HOST_TITLES } from '../hosts/host-names.ts';
import { Ledger } from '../pain/ledger/ledger.ts';
import { machineLogHolding, purgeFromMachineLog } from '../pain/ledger/machine-log.ts';
import { readConfig } from '../project/config/read.ts';
import { defaultConfig } from '../project/config/schema.ts';
import { faultFiles } from '../project/diagnostics/faults.ts';
import { FOREIGN_MARKER, legacyOwner, legacyState } from '../project/migration/legacy-folder.ts';
import { legacySwitchPaths } from '../project/migration/legacy-switches.ts';
import { GAP_PROPOSAL_PATH, HISTORY_PATH, LOCAL_PATH, PLAN_PATH, REPORT_PATH } from '../project/paths.ts';
import type { Project } from '../project/project.ts';
import { fixLog } from '../remedies/fixes/fix-log.ts';
import { standingFixes } from '../remedies/fixes/in-force.ts';
import { isUntouchedPlan } from '../remedies/tickets/untouched-plan.ts';
import { listFolder, readBytes, remove, statOf, writeAtomic } from '../storage/files.ts';
import { LOCK_WAIT_MS, withLock } from '../storage/lock.ts';
import { isUntrackedFile } from '../storage/symlink-guard.ts';

/** Entries of the private folder that a purge keeps. They hold the project's state, and nothing captured. */
const NOT_EVIDENCE = new Set([
  'initialised',
  'listed-as.json',
  FOREIGN_MARKER,
  'paused',
  'pauses.jsonl',
  'uninstalled',
  'purged',
  'map',
  'revisions',
  'last-hook',
  ...Object.keys(HOST_TITLES).map((host) => `last-hook-${host}`),
  'nightly.json',
  'ledger.lock',
]);

export interface PurgePlan {
  paths: string[];
  /** The machine's log, if it holds episodes of this project. Only those are taken out of it. */
  sharedLog?: string;
  /** The ticket plan's file, if it is kept because somebody edited or committed it. */
  keptPlan?: string;
  /** The path of `.atlas/local`, if it is kept because its content is not known to be this user's. */
  keptFolder?: string;
}

/** Returns the full paths of those private files that exist and may be deleted, since git does not track them. */
export function deletableFiles(project: Project, paths: readonly string[]): string[] {
  return paths
    .filter((path) => statOf(project.shared(path))?.isFile() && isUntrackedFile(project.checkout.mainRoot, path))
    .map((path) => project.shared(path));
}

export async function planPurge(project: Project): Promise<PurgePlan> {
  const planFile = project.shared(PLAN_PATH);
  // Falls back on the defaults, so that invalid settings never prevent a purge.
  const { tickets } = await readConfig(project).catch(defaultConfig);
  const plan = deletableFiles(project, [PLAN_PATH]).length > 0 ? readBytes(planFile) : undefined;
  const deletesPlan = plan && isUntouchedPlan(plan, new Ledger(project, tickets).file, tickets);
  const isEvidence = (name: string): boolean => !NOT_EVIDENCE.has(name);
  const unmoved = legacyState(project).filter(isEvidence);
  const keepsUnmoved = unmoved.length > 0 && legacyOwner(project) !== 'user';
  const paths = [
    ...listFolder(project.local())
      .filter(isEvidence)
      .map((name) => project.local(name)),
    ...(keepsUnmoved ? [] : unmoved).map((name) => project.shared(`${LOCAL_PATH}/${name}`)),
    ...deletableFiles(project, [REPORT_PATH, GAP_PROPOSAL_PATH, HISTORY_PATH, `${HISTORY_PATH}.1`]),
    ...faultFiles(project),
    // While a fix stands, its record stays, so that it can still be undone.
    ...(standingFixes(project).length === 0 ? [fixLog(project).file] : []),
    ...(deletesPlan ? [planFile] : []),
  ];
  return {
    paths: [...new Set(paths)].filter((path) => statOf(path)),
    sharedLog: machineLogHolding(project),
    keptPlan: !deletesPlan && existsSync(planFile) ? planFile : undefined,
    keptFolder: keepsUnmoved ? project.shared(LOCAL_PATH) : undefined,
  };
}

export async function applyPurge(project: Project, { paths, sharedLog }: PurgePlan): Promise<void> {
  const removeAll = (): void => {
    for (const path of paths) remove(path);
    if (sharedLog) purgeFromMachineLog(project);
  };
  // Skips the lock when there is no private folder, since locking would create one and so opt the project in.
  if (!existsSync(project.local())) return removeAll();
  await withLock(project.local('ledger'), LOCK_WAIT_MS, () => {
    removeAll();
    const forOlderHooks = existsSync(project.shared(LOCAL_PATH)) ? legacySwitchPaths(project, 'purged') : [];
    // A running session's catch-up skips whatever is older than this marker, so purged evidence does not come back.
    for (const file of [project.local('purged'), ...forOlderHooks]) writeAtomic(file, '');
  });
}
