import { rmSync, writeFileSync } from 'node:fs';
import { faultFiles } from '../base/faults.ts';
import { listFolder, readBytes, statOf } from '../base/files.ts';
import { isTracked } from '../base/git.ts';
import { PATIENT_MS, withLock } from '../base/lock.ts';
import { PLAN_PATH, type Project } from '../base/project.ts';
import { holdsOnlyTickets } from '../heal/tickets/plan.ts';
import { historyFiles } from '../pain/search-history.ts';

/** These hold the project's state, and nothing that was captured. */
const NOT_EVIDENCE = new Set([
  '.gitignore',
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

export function planPurge(project: Project): Purge {
  const planFile = project.shared(PLAN_PATH);
  const plan = readBytes(planFile);
  const keepsPlan = plan && (!holdsOnlyTickets(plan) || isTracked(project.checkout.mainRoot, PLAN_PATH));
  const paths = [
    ...listFolder(project.local())
      .filter((name) => !NOT_EVIDENCE.has(name))
      .map((name) => project.local(name)),
    ...historyFiles(project),
    ...faultFiles(project),
    ...(keepsPlan ? [] : [planFile]),
  ];
  return { paths: [...new Set(paths)].filter((path) => statOf(path)), keptPlan: keepsPlan ? planFile : undefined };
}

export function purge(project: Project, { paths }: Purge): Promise<void> {
  return withLock(project.local('ledger'), PATIENT_MS, () => {
    for (const path of paths) rmSync(path, { recursive: true, force: true });
    // Its time keeps the catch-up of a running session from bringing anything back.
    writeFileSync(project.local('purged'), '');
  });
}
