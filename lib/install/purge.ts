import { existsSync } from 'node:fs';
import { defaultConfig } from '../base/config.ts';
import { readConfig } from '../base/config-file.ts';
import { faultFiles } from '../base/faults.ts';
import { listFolder, readBytes, remove, statOf, writeWhole } from '../base/files.ts';
import { isTrackedEntry, leadsOutside, passesTrackedLink, realPath } from '../base/links.ts';
import { PATIENT_MS, withLock } from '../base/lock.ts';
import { FOREIGN_MARKER, isMarkedForeign, isOwnLegacyFolder, legacyState } from '../base/migration/legacy-folder.ts';
import { legacySwitch } from '../base/migration/legacy-switches.ts';
import { GAP_PROPOSAL_PATH, LOCAL_PATH, PLAN_PATH, REPORT_PATH } from '../base/paths.ts';
import type { Project } from '../base/project.ts';
import { isUntouchedPlan } from '../heal/tickets/untouched-plan.ts';
import { Ledger } from '../pain/ledger.ts';
import { historyFiles } from '../pain/search-history.ts';

/** These hold the project's state, and nothing that was captured. */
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
  'nightly.json',
  'ledger.lock',
]);

export interface Purge {
  paths: string[];
  /** The plan, when it stays because somebody wrote in it or committed it. */
  keptPlan?: string;
}

/** Whether a private file in the checkout is there, and is neither committed nor reached through a link that is. */
function isPrivate(project: Project, file: string): boolean {
  const isThere = !leadsOutside(file) && existsSync(file);
  return isThere && !passesTrackedLink(project.checkout.mainRoot, file) && !isTrackedEntry(realPath(file));
}

/** The report and the gap proposal, where they are ours to delete. */
export function openedFiles(project: Project): string[] {
  return [REPORT_PATH, GAP_PROPOSAL_PATH]
    .map((path) => project.shared(path))
    .filter((file) => isPrivate(project, file));
}

export async function planPurge(project: Project): Promise<Purge> {
  const planFile = project.shared(PLAN_PATH);
  // A mistake in the settings must not stand in the way of deleting.
  const { tickets } = await readConfig(project).catch(defaultConfig);
  const plan = isPrivate(project, planFile) ? readBytes(planFile) : undefined;
  const deletesPlan = plan && isUntouchedPlan(plan, new Ledger(project, tickets).file, tickets);
  const unmoved = !isMarkedForeign(project) && isOwnLegacyFolder(project) ? legacyState(project) : [];
  const isEvidence = (name: string): boolean => !NOT_EVIDENCE.has(name);
  const paths = [
    ...listFolder(project.local())
      .filter(isEvidence)
      .map((name) => project.local(name)),
    ...unmoved.filter(isEvidence).map((name) => project.shared(`${LOCAL_PATH}/${name}`)),
    ...openedFiles(project),
    ...historyFiles(project),
    ...faultFiles(project),
    ...(deletesPlan ? [planFile] : []),
  ];
  return {
    paths: [...new Set(paths)].filter((path) => statOf(path)),
    keptPlan: !deletesPlan && existsSync(planFile) ? planFile : undefined,
  };
}

export async function purge(project: Project, { paths }: Purge): Promise<void> {
  const removeAll = (): void => {
    for (const path of paths) remove(path);
  };
  // The lock would make the private folder, and so opt the project in.
  if (!existsSync(project.local())) return removeAll();
  await withLock(project.local('ledger'), PATIENT_MS, () => {
    removeAll();
    const forOlderHooks = existsSync(project.shared(LOCAL_PATH)) ? legacySwitch(project, 'purged') : [];
    // Its time keeps the catch-up of a running session from bringing anything back.
    for (const file of [project.local('purged'), ...forOlderHooks]) writeWhole(file, '');
  });
}
