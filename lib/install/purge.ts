import { existsSync } from 'node:fs';
import { Ledger } from '../pain/ledger/ledger.ts';
import { readConfig } from '../project/config/read.ts';
import { defaultConfig } from '../project/config/schema.ts';
import { faultFiles } from '../project/faults.ts';
import { FOREIGN_MARKER, legacyOwner, legacyState } from '../project/migration/legacy-folder.ts';
import { legacySwitch } from '../project/migration/legacy-switches.ts';
import { GAP_PROPOSAL_PATH, HISTORY_PATH, LOCAL_PATH, PLAN_PATH, REPORT_PATH } from '../project/paths.ts';
import type { Project } from '../project/project.ts';
import { isUntouchedPlan } from '../remedies/tickets/untouched-plan.ts';
import { listFolder, readBytes, remove, statOf, writeWhole } from '../storage/files.ts';
import { isUntrackedFile } from '../storage/links.ts';
import { PATIENT_MS, withLock } from '../storage/lock.ts';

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
  /** `.atlas/local`, when it holds state that is not known to be the user's. */
  keptFolder?: string;
}

/** Those of these private files of the checkout that are there, and are ours to delete. */
export function deletableFiles(project: Project, paths: readonly string[]): string[] {
  return paths
    .filter((path) => statOf(project.shared(path))?.isFile() && isUntrackedFile(project.checkout.mainRoot, path))
    .map((path) => project.shared(path));
}

export async function planPurge(project: Project): Promise<Purge> {
  const planFile = project.shared(PLAN_PATH);
  // A mistake in the settings must not stand in the way of deleting.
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
    ...(deletesPlan ? [planFile] : []),
  ];
  return {
    paths: [...new Set(paths)].filter((path) => statOf(path)),
    keptPlan: !deletesPlan && existsSync(planFile) ? planFile : undefined,
    keptFolder: keepsUnmoved ? project.shared(LOCAL_PATH) : undefined,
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
