// Plans and applies `atlas uninstall`.
import { existsSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { isTracked } from '../git/queries.ts';
import { hostConfigFolder } from '../hosts/claude-code/environment.ts';
import { LAUNCHER, PROJECT_COPY } from '../hosts/claude-code/settings.ts';
import { planSync } from '../library/mirrors/sync.ts';
import { checkoutAround } from '../project/find-project.ts';
import { planMergeRemoval } from '../project/merge-driver.ts';
import { LEGACY_LEFTOVERS, legacySwitchPaths } from '../project/migration/legacy-switches.ts';
import {
  atlasHome,
  CONFIG_PATH,
  GAP_PROPOSAL_PATH,
  HISTORY_PATH,
  LOCAL_PATH,
  PLAN_PATH,
  REPORT_PATH,
} from '../project/paths.ts';
import { otherPluginUsers, planUnlisting } from '../project/plugin-projects.ts';
import { excludeFile, makePrivateFolder, withoutIgnoreRules } from '../project/private-files/keep-out-of-git.ts';
import { planNpmIgnoreRemoval } from '../project/private-files/keep-out-of-npm.ts';
import { Project } from '../project/project.ts';
import { methodologyPath } from '../remedies/rules/rule-index.ts';
import { applyChanges, changeTo, type FileChange, planTextEdit, removeEmptyParents } from '../storage/changes.ts';
import { readText, remove, statOf } from '../storage/files.ts';
import { leadsOutside } from '../storage/symlink-guard.ts';
import { planOtherHostsRemoval } from './other-hosts.ts';
import type { OwnedFilesPlan } from './owned-files.ts';
import { removeFromProject, removePlugin } from './package-copies.ts';
import { excludedAfter, planPermissionRemoval } from './permissions.ts';
import { deletableFiles } from './purge.ts';
import { hasLauncher } from './schedule/launcher.ts';
import { planJobRemoval } from './schedule/local-job.ts';
import type { SchedulerChange } from './schedule/scheduler.ts';
import { starterFiles, withMergeAttribute } from './starter-files.ts';

interface UninstallPlan extends OwnedFilesPlan {
  /** Other projects for which the plugin stays. */
  pluginUsers: string[];
  /** The starter files (settings, map, rules) that are kept because they were edited or committed. */
  keptStarters: string[];
  /** Whether the hooks to be removed are committed, so that teammates run them too. */
  isShared: boolean;
  scheduler: SchedulerChange[];
  keepsEvidence: boolean;
  /** True when the private folder holds no evidence, and no settings remain that a marker in it must override. */
  removesPrivateFolder: boolean;
}

/** Whether another project may still need the plugin. A missing one counts, since it may only have been moved. */
function mayUsePlugin(root: string): boolean {
  if (!existsSync(root)) return true;
  const other = new Project(checkoutAround(root));
  return other.takesPart() || (other.participation() === 'not-initialised' && existsSync(other.shared(LOCAL_PATH)));
}

/** A file behind a link that leads out counts as edited. Reading it would throw, and stop the uninstall. */
function isUnedited(file: string, starter: string): boolean {
  return !leadsOutside(file) && withMergeAttribute(readText(file) ?? '') === starter;
}

/** Plans the `uninstalled` marker, which overrides committed settings, and its copy for hooks of version 0.1. */
function planMarkers(project: Project): FileChange[] {
  return [project.local('uninstalled'), ...legacySwitchPaths(project, 'uninstalled')].flatMap((file) =>
    changeTo(file, ''),
  );
}

export function planUninstall(project: Project, { everywhere = false, purged = false }): UninstallPlan {
  const { root } = project.checkout;
  const pluginUsers = everywhere ? [] : otherPluginUsers(project).filter(mayUsePlugin);
  const copy = removeFromProject(root);
  // Only unedited, uncommitted starter files are removed. The others have become the user's.
  const starters = [...starterFiles(project)]
    .filter(([path, text]) => isUnedited(project.tracked(path), text) && isTracked(root, path) === false)
    .map(([path]) => project.tracked(path));
  const keptStarters = [...starterFiles(project).keys()]
    .map((path) => project.tracked(path))
    .filter((file) => basename(file) !== '.gitattributes' && statOf(file) && !starters.includes(file));
  // Removes the rules' mirror stubs with the rules, or agents would still list a skill that points at nothing.
  const rules = project.tracked(methodologyPath(project));
  const mirrors = starters.includes(rules)
    ? planSync(project, [], { mirrors: [], mode: 'pointer', only: [basename(dirname(rules))] }).changes
    : [];
  const evidence = [
    ...['revisions', 'pain_ledger.jsonl'].map((name) => project.local(name)),
    ...[HISTORY_PATH, PLAN_PATH, REPORT_PATH, GAP_PROPOSAL_PATH].map((path) => project.shared(path)),
  ];
  const keepsEvidence = !purged && evidence.some((file) => statOf(file));
  const keepsConfig = [project.tracked(CONFIG_PATH), project.shared(CONFIG_PATH)].some(
    (file) => statOf(file) && !starters.includes(file),
  );
  const removesPrivateFolder = !keepsEvidence && !keepsConfig;
  const exclude = excludeFile(project);
  const permissions = planPermissionRemoval(project);
  const withoutOurRules = (text: string): string =>
    excludedAfter(permissions, removesPrivateFolder ? withoutIgnoreRules(text) : text);
  // Asks the scheduler only if a job was installed, since the machine may have no scheduler.
  const job = hasLauncher(project) ? planJobRemoval(project) : { changes: [], scheduler: [] };
  const isLastUser = pluginUsers.length === 0 && project.participation() !== 'not-initialised';
  const changes = [
    ...job.changes,
    ...copy.changes,
    ...permissions,
    ...(everywhere || isLastUser ? [...planOtherHostsRemoval(), ...removePlugin().changes] : []),
    ...planUnlisting(project),
    ...mirrors,
    ...starters.flatMap((file) => changeTo(file, undefined)),
    ...planMergeRemoval(project),
    ...planNpmIgnoreRemoval(project, keepsEvidence),
    ...(removesPrivateFolder ? changeTo(project.local('initialised'), undefined) : planMarkers(project)),
    ...(exclude ? planTextEdit(exclude, withoutOurRules) : []),
  ];
  const isShared = copy.changes.length > 0 && isTracked(root, `${PROJECT_COPY}/${LAUNCHER}`) !== false;
  return {
    changes,
    scheduler: job.scheduler,
    kept: copy.kept,
    keptStarters,
    isShared,
    pluginUsers,
    keepsEvidence,
    removesPrivateFolder,
  };
}

export function applyUninstall(project: Project, { changes, scheduler, removesPrivateFolder }: UninstallPlan): void {
  for (const change of scheduler) change.apply();
  const leftovers = removesPrivateFolder ? deletableFiles(project, LEGACY_LEFTOVERS) : [];
  if (!removesPrivateFolder) makePrivateFolder(project);
  applyChanges(changes);
  for (const file of leftovers) remove(file);
  if (removesPrivateFolder) remove(project.local());
  const removed = [...changes.map(({ file }) => file), project.local(), ...leftovers, project.shared(HISTORY_PATH)];
  for (const boundary of [project.checkout.root, project.checkout.mainRoot, hostConfigFolder(), dirname(atlasHome())]) {
    removeEmptyParents(removed, boundary);
  }
}
